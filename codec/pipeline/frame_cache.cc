#include "codec/pipeline/frame_cache.h"

namespace wavebrook {

Result<std::shared_ptr<const Picture>> FrameCache::get(
    int64_t number, const std::function<Status(Picture&)>& fill) {
  const std::shared_ptr<Entry> entry = entry_for(number);
  const std::lock_guard lock(entry->filling);
  if (!entry->filled) entry->filled = fill(entry->picture);
  WB_TRY(*entry->filled);
  return std::shared_ptr<const Picture>(entry, &entry->picture);
}

void FrameCache::forget() {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Entry>& entry : entries_) entry->number.reset();
}

std::shared_ptr<FrameCache::Entry> FrameCache::entry_for(int64_t number) {
  constexpr int kStillWanted = 2;  // The distance from a shot's previous frame to its next.
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Entry> spare;
  for (const std::shared_ptr<Entry>& entry : entries_) {
    if (entry->number == number) return entry;
    const bool is_near = entry->number && std::abs(*entry->number - number) <= kStillWanted;
    if (entry.use_count() == 1 && !is_near && (!spare || entry->number < spare->number)) {
      spare = entry;
    }
  }
  if (!spare) spare = entries_.emplace_back(std::make_shared<Entry>());
  const std::lock_guard filling(spare->filling);
  spare->number = number;
  spare->filled.reset();
  return spare;
}

}  // namespace wavebrook
