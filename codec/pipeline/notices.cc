#include "codec/pipeline/notices.h"

namespace wavebrook {

bool SaidLines::add(const std::string& line) {
  constexpr size_t kMostRemembered = 1000;
  return lines_.size() < kMostRemembered ? lines_.insert(line).second : !lines_.contains(line);
}

void Notices::release() {
  const std::lock_guard lock(mutex_);
  is_released_ = true;
  for (const std::string& line : std::exchange(held_, {})) notify_(line);
}

Status Notices::check() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

void Notices::add(const std::string& line, bool is_loss) {
  const std::lock_guard lock(mutex_);
  if (is_loss && is_strict_) {
    if (refusal_.ok()) refusal_ = failure("--strict: {}", line);
    return;
  }
  if (!said_.add(line)) return;
  if (is_released_) return notify_(line);
  held_.push_back(line);
}

}  // namespace wavebrook
