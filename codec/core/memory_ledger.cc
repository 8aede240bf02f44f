#include "codec/core/memory_ledger.h"

#include <algorithm>

namespace wavebrook {

int64_t usable_bytes(Stream& stream) {
  return stream.has_own_memory() ? stream.free_bytes() / 3 * 2 : INT64_MAX;
}

int64_t MemoryLedger::capacity(Stream& stream) {
  const std::lock_guard lock(mutex_);
  if (!capacity_) capacity_ = usable_bytes(stream);
  return *capacity_;
}

std::shared_ptr<const int64_t> MemoryLedger::claim(Stream& stream, int64_t least, int64_t most) {
  const int64_t all = capacity(stream);
  std::unique_lock lock(mutex_);
  released_.wait(lock, [&] { return claimed_ == 0 || least <= all - claimed_; });
  const int64_t bytes = std::clamp(all - claimed_, least, most);
  claimed_ += bytes;
  return {new int64_t(bytes), [this](const int64_t* share) {
            const std::lock_guard releasing(mutex_);
            claimed_ -= *share;
            released_.notify_all();
            delete share;
          }};
}

}  // namespace wavebrook
