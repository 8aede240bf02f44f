#include "codec/pipeline/notices.h"

namespace wavebrook {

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
  constexpr size_t kMostRemembered = 1000;
  const std::lock_guard lock(mutex_);
  if (is_loss && is_strict_) {
    if (refusal_.ok()) refusal_ = failure("--strict: {}", line);
    return;
  }
  if (said_.contains(line)) return;
  if (said_.size() < kMostRemembered) said_.insert(line);
  if (is_released_) return notify_(line);
  held_.push_back(line);
}

}  // namespace wavebrook
