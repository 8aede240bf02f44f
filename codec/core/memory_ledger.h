// Shares a card's free memory among the jobs that run on it side by side.
#pragma once

#include <condition_variable>
#include <mutex>

#include "kernels/runtime/stream.h"

namespace wavebrook {

// Gives the bytes of a device that frames and their coding may take. The rest is for its decoders.
int64_t usable_bytes(Stream& stream);

class MemoryLedger {
 public:
  // Gives the usable bytes, as they were at the first call.
  int64_t capacity(Stream& stream);
  // Claims from `least` to `most` bytes, until the result is released. It waits until the least are
  // unclaimed or no other job has any, and the ledger must outlast the result.
  std::shared_ptr<const int64_t> claim(Stream& stream, int64_t least, int64_t most);

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::optional<int64_t> capacity_;
  int64_t claimed_ = 0;
};

}  // namespace wavebrook
