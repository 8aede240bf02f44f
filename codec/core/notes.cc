#include "codec/core/notes.h"

namespace wavebrook {

bool NoteList::add(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (listed_.contains(line)) return false;
  if (lines_.size() < max_lines_) listed_.insert(lines_.emplace_back(line));
  return true;
}

void NoteList::clear() {
  const std::lock_guard lock(mutex_);
  listed_.clear();
  lines_.clear();
  taken_ = 0;
}

std::vector<std::string> NoteList::lines() const {
  const std::lock_guard lock(mutex_);
  return {lines_.begin(), lines_.end()};
}

std::vector<std::string> NoteList::take_new() {
  const std::lock_guard lock(mutex_);
  const auto first = lines_.begin() + static_cast<std::ptrdiff_t>(taken_);
  taken_ = lines_.size();
  return {first, lines_.end()};
}

const char* NoteList::at(int index) const {
  const std::lock_guard lock(mutex_);
  return index >= 0 && index < std::ssize(lines_) ? lines_[index].c_str() : nullptr;
}

}  // namespace wavebrook
