// Errors as values. A message is one line for the user and names the cause.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

namespace wavebrook {

// A base for objects that others point to, or that clean up when they go.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

class [[nodiscard]] Status {
 public:
  enum class Code {
    kOk,
    kFailed,
    kBeyondLimit,
    kBadUsage,
    kMismatch,
    kLateTrack,  // A track began midway, so the job must start again.
    kStopped,    // The input was ended before its first frame, which is no error.
    kCancelled,  // Nobody wants the result any more.
  };

  Status() = default;
  Status(Code code, std::string message) : code_(code), message_(std::move(message)) {}

  bool ok() const { return code_ == Code::kOk; }
  Code code() const { return code_; }
  const std::string& message() const { return message_; }

  // The same error, with the file or frame that it concerns in front.
  Status about(std::string_view subject) const {
    return ok() ? *this : Status(code_, std::string(subject) + ": " + message_);
  }

  // status() and value() let WB_TRY treat a Status as a Result without a value.
  const Status& status() const { return *this; }
  void value() const {}

 private:
  Code code_ = Code::kOk;
  std::string message_;
};

template <class T>
class [[nodiscard]] Result {
 public:
  Result(Status error) : status_(std::move(error)) {}
  template <class U = T, class = std::enable_if_t<std::is_convertible_v<U, T>>>
  Result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  T& value() & { return value_.value(); }
  T value() && { return std::move(value_).value(); }

 private:
  Status status_;
  std::optional<T> value_;
};

// Puts the subject in front of an error, as Status::about does.
template <class T>
Result<T> about(std::string_view subject, Result<T> result) {
  return result.ok() ? std::move(result) : Result<T>(result.status().about(subject));
}

template <class... Args>
Status failure(fmt::format_string<Args...> format, Args&&... args) {
  return {Status::Code::kFailed, fmt::format(format, std::forward<Args>(args)...)};
}

// The input may well be valid, but it is larger than we accept.
template <class... Args>
Status beyond_limit(fmt::format_string<Args...> format, Args&&... args) {
  return {Status::Code::kBeyondLimit, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Status bad_usage(fmt::format_string<Args...> format, Args&&... args) {
  return {Status::Code::kBadUsage, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Status mismatch(fmt::format_string<Args...> format, Args&&... args) {
  return {Status::Code::kMismatch, fmt::format(format, std::forward<Args>(args)...)};
}

inline Status cancelled() { return {Status::Code::kCancelled, "cancelled"}; }

// Our own code throws nothing, but libraries may, so each thread runs its work through this.
template <class Step>
auto without_exceptions(Step step) -> decltype(step()) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    return Status(Status::Code::kFailed, "out of memory");
  } catch (const std::exception& error) {
    return Status(Status::Code::kFailed, error.what());
  }
}

}  // namespace wavebrook

// Yields the value of a Result (or nothing, for a Status), or returns its error to the caller.
// Within braces or a call, it would leak whatever the elements before it own.
#define WB_TRY(...) WB_TRY_NUMBERED(__COUNTER__, __VA_ARGS__)
#define WB_TRY_NUMBERED(number, ...) WB_TRY_NAMED(WB_JOIN(wb_tried_, number), __VA_ARGS__)
#define WB_JOIN(left, right) left##right
#define WB_TRY_NAMED(tried, ...)                \
  __extension__({                               \
    auto tried = (__VA_ARGS__);                 \
    if (!(tried).ok()) return (tried).status(); \
    std::move(tried).value();                   \
  })
