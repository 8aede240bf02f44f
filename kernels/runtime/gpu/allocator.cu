#include "kernels/runtime/gpu/allocator.cuh"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "kernels/runtime/gpu/vendor.cuh"
#include "kernels/runtime/spare_memory.h"

namespace wavebrook {
namespace gpu {
namespace {

struct Allocation {
  hipError_t allocate() {
    return memory == Memory::kHost ? hipHostMalloc(&data, bytes, kPinnedFlags)
                                   : hipMalloc(&data, bytes);
  }
  void free() const {
    static_cast<void>(memory == Memory::kHost ? hipHostFree(data) : hipFree(data));
  }
  bool is_beside(const Allocation& other) const {
    return gpu_index == other.gpu_index && memory == other.memory;
  }

  int gpu_index;
  Memory memory;
  size_t bytes;
  void* data = nullptr;
  int64_t freed_at = 0;  // This many were freed before it.
};

int64_t unallocated_bytes() {
  size_t free = 0, total = 0;
  return hipMemGetInfo(&free, &total) == hipSuccess ? static_cast<int64_t>(free) : 0;
}

// Kernels and decoders allocate on the card too, and cannot have what we keep.
int64_t max_spare_bytes(Memory memory) {
  return memory == Memory::kHost ? int64_t{1} << 30 : unallocated_bytes() / 8;
}

class Allocator {
 public:
  // Buffers may outlast static objects.
  static Allocator& get() {
    static auto& allocator = *new Allocator;
    return allocator;
  }

  Result<void*> allocate(Allocation wanted) {
    if (!take_spare(wanted)) {
      if (spare_bytes(wanted) > 0) trim(wanted, max_spare_bytes(wanted.memory));
      hipError_t result = wanted.allocate();
      if (result != hipSuccess && trim(wanted, 0)) result = wanted.allocate();
      static_cast<void>(hipGetLastError());  // The next launch would be blamed for a failure.
      if (result != hipSuccess)
        return failure("cannot allocate {} bytes of {} memory: {}", wanted.bytes,
                       wanted.memory == Memory::kHost ? "pinned" : "GPU",
                       hipGetErrorString(result));
    }
    const std::lock_guard lock(mutex_);
    lent_.emplace(wanted.data, wanted);
    return wanted.data;
  }

  void release(void* data) {
    std::unique_lock lock(mutex_);
    Allocation freed = lent_.extract(data).mapped();
    freed.freed_at = freed_++;
    if (keepers_ > 0) return spares_.push_back(freed);
    lock.unlock();
    freed.free();
  }

  void count_keepers(int change) {
    const std::lock_guard lock(mutex_);
    keepers_ += change;
    if (keepers_ > 0) return;
    for (const Allocation& spare : spares_) spare.free();
    spares_.clear();
  }

  int64_t spare_bytes(const Allocation& like) {
    const std::lock_guard lock(mutex_);
    int64_t bytes = 0;
    for (const Allocation& spare : spares_) bytes += spare.is_beside(like) ? spare.bytes : 0;
    return bytes;
  }

 private:
  bool take_spare(Allocation& wanted) {
    std::unique_lock lock(mutex_);
    const auto spare = std::ranges::find_if(spares_, [&](const Allocation& one) {
      return one.is_beside(wanted) && one.bytes >= wanted.bytes &&
             one.bytes <= wanted.bytes + wanted.bytes / 4;
    });
    if (spare == spares_.end()) return false;
    wanted = *spare;
    spares_.erase(spare);
    if (wanted.freed_at < unused_before_[wanted.gpu_index]) return true;
    // Queued work may still use the memory. One wait settles that for all that is spare by now.
    const int64_t freed = freed_;
    lock.unlock();
    static_cast<void>(hipDeviceSynchronize());
    lock.lock();
    unused_before_[wanted.gpu_index] = std::max(unused_before_[wanted.gpu_index], freed);
    return true;
  }

  // Frees the oldest spares of a kind until the rest is within the limit, and says if there were
  // any.
  bool trim(const Allocation& like, int64_t limit) {
    const int64_t excess = spare_bytes(like) - limit;
    const std::lock_guard lock(mutex_);
    int64_t freed = 0;
    spares_.remove_if([&](const Allocation& spare) {
      if (freed >= excess || !spare.is_beside(like)) return false;
      freed += spare.bytes;
      spare.free();
      return true;
    });
    return freed > 0;
  }

  std::mutex mutex_;
  int keepers_ = 0;
  std::map<void*, Allocation> lent_;
  std::list<Allocation> spares_;  // The oldest comes first.
  int64_t freed_ = 0;
  std::map<int, int64_t> unused_before_;  // No work of a GPU uses what was freed before this.
};

}  // namespace

Result<Buffer> allocate_on(int gpu_index, size_t bytes, Memory memory) {
  void* data = WB_TRY(Allocator::get().allocate({gpu_index, memory, std::max<size_t>(bytes, 1)}));
  return Buffer(data, bytes, [](void* freed) { Allocator::get().release(freed); });
}

int64_t free_bytes_on(int gpu_index) {
  return unallocated_bytes() + Allocator::get().spare_bytes({gpu_index, Memory::kDevice});
}

}  // namespace gpu

std::shared_ptr<void> keep_freed_memory() {
  gpu::Allocator::get().count_keepers(1);
  return {nullptr, [](void*) { gpu::Allocator::get().count_keepers(-1); }};
}

}  // namespace wavebrook
