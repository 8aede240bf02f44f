#include "codec/pipeline/notices.h"

namespace wavebrook {

void Notices::release() {
  const std::lock_guard lock(mutex_);
  is_released_ = true;
  for (const std::string& line : notes_.take_new()) notify_(line);
}

Status Notices::check() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

void Notices::add(bool is_loss, const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (is_loss && is_strict_) {
    if (refusal_.ok()) refusal_ = failure("--strict: {}", line);
    return;
  }
  const bool is_new = notes_.add(line);
  if (is_new && is_released_) notify_(line);
}

}  // namespace wavebrook
