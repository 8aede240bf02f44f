#include "codec/pipeline/notices.h"

namespace wavebrook {

Notifiers Notices::notifiers() {
  const Notify telling = std::bind_front(&Notices::tell, this);
  const Notify refusing = std::bind_front(&Notices::refuse, this);
  if (is_strict_) return {refusing, refusing, telling};
  return {telling, ignore_notice, telling};
}

void Notices::release() {
  const std::lock_guard lock(mutex_);
  is_released_ = true;
  for (const std::string& line : notes_.take_new()) notify_(line);
}

Status Notices::check() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

void Notices::refuse(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (refusal_.ok()) refusal_ = failure("--strict: {}", line);
}

void Notices::tell(const std::string& line) {
  const std::lock_guard lock(mutex_);
  const bool is_new = notes_.add(line);
  if (is_new && is_released_) notify_(line);
}

}  // namespace wavebrook
