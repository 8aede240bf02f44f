// Notes are lines that the user should see although the work goes on.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

namespace wavebrook {

// Any thread may call a Notify.
using Notify = std::function<void(const std::string&)>;

inline void ignore_notice(const std::string& /*line*/) {}

// Whoever writes an output tells of three kinds of thing.
struct Notifiers {
  Notify loss = ignore_notice;           // Something is lost, changed or guessed.
  Notify expected_loss = ignore_notice;  // The command implies the loss, so only --strict minds it.
  Notify advice = ignore_notice;         // Other programs may take the output in this way.
};

// Lists each note once, up to a limit that bounds its memory. Any thread may use it.
class NoteList {
 public:
  explicit NoteList(size_t max_lines = 1000) : max_lines_(max_lines) {}

  // Says whether the line was not yet listed.
  bool add(const std::string& line);
  Notify notifier() { return std::bind_front(&NoteList::add, this); }
  void clear();

  std::vector<std::string> lines() const;
  // Gives the lines that were added since the previous call.
  std::vector<std::string> take_new();
  // Gives null beyond the last line. The text lasts until clear().
  const char* at(int index) const;

 private:
  size_t max_lines_;
  mutable std::mutex mutex_;
  std::deque<std::string> lines_;
  std::unordered_set<std::string_view> listed_;
  size_t taken_ = 0;
};

}  // namespace wavebrook
