// A view of the next bytes of a stream. It holds only what has been looked at and not skipped.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace wavebrook {

// Gives the stream's next bytes, valid until the next call, or none at its end.
using ByteSource = std::function<std::span<const uint8_t>()>;

// The whole stream at once.
inline ByteSource bytes_from(std::span<const uint8_t> stream) {
  return [stream]() mutable { return std::exchange(stream, {}); };
}

class ByteWindow {
 public:
  explicit ByteWindow(ByteSource source) : source_(std::move(source)) {}

  // At least `count` bytes, unless the stream ends first. Valid until the next peek.
  std::span<const uint8_t> peek(size_t count) {
    while (buffer_.size() - start_ < count && !has_ended_) refill();
    return std::span(buffer_).subspan(start_);
  }
  // Only over bytes that a peek has shown.
  void skip(size_t count) {
    start_ += count;
    offset_ += count;
  }
  // From the start of the stream.
  uint64_t offset() const { return offset_; }

 private:
  void refill() {
    const std::span<const uint8_t> more = source_();
    has_ended_ = more.empty();
    buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(start_));
    start_ = 0;
    buffer_.insert(buffer_.end(), more.begin(), more.end());
  }

  ByteSource source_;
  std::vector<uint8_t> buffer_;
  size_t start_ = 0;
  uint64_t offset_ = 0;
  bool has_ended_ = false;
};

}  // namespace wavebrook
