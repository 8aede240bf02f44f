#include "bindings/python/native/array_memory.h"

#include <future>
#include <list>
#include <map>

#include "kernels/runtime/foreign_work.h"
#include "kernels/runtime/picture.h"

namespace wavebrook::python {
namespace {

class Recycler {
 public:
  explicit Recycler(std::optional<int> gpu) : gpu_(gpu) {}

  Result<std::shared_ptr<Buffer>> take(Stream& stream, size_t bytes) {
    std::optional<Buffer> buffer = take_spare(bytes);
    if (!buffer)
      buffer = WB_TRY(gpu_ ? stream.allocate(bytes, Memory::kDevice)
                           : reference_stream().allocate(bytes, Memory::kHost));
    return std::shared_ptr<Buffer>(new Buffer(std::move(*buffer)), [this](Buffer* returned) {
      const std::unique_ptr<Buffer> owner(returned);
      const std::lock_guard lock(mutex_);
      if (gpu_) return returned_.push_front(std::move(*returned));
      spare_.push_front(std::move(*returned));
      take_excess();
    });
  }

  void settle() {
    std::unique_lock lock(mutex_);
    const std::shared_future<void> clearing = clearing_;
    lock.unlock();
    if (clearing.valid()) clearing.wait();
  }

 private:
  using Buffers = std::list<Buffer>;
  static constexpr size_t kBatch = 16, kBatchBytes = 128 << 20, kMaxIdleBytes = 4 * kBatchBytes,
                          kMaxIdle = 256;

  static size_t bytes_of(const Buffers& buffers) {
    size_t bytes = 0;
    for (const Buffer& buffer : buffers) bytes += buffer.size();
    return bytes;
  }

  std::optional<Buffer> take_spare(size_t bytes) {
    std::unique_lock lock(mutex_);
    // A host that runs far ahead of the GPU must wait for it.
    if (is_clearing_ && (returned_.size() > kMaxIdle || bytes_of(returned_) > kMaxIdleBytes)) {
      lock.unlock();
      settle();
      lock.lock();
    }
    if (!is_clearing_ && (returned_.size() >= kBatch || bytes_of(returned_) >= kBatchBytes))
      start_clearing();
    const auto found = std::ranges::find(spare_, bytes, &Buffer::size);
    if (found == spare_.end()) return std::nullopt;
    Buffer buffer = std::move(*found);
    spare_.erase(found);
    return buffer;
  }

  void start_clearing() {
    clearing_ = std::async(std::launch::async, [this, batch = std::move(returned_)]() mutable {
      const bool is_clear = wait_for_whole_gpu(gpu_.value()).ok();
      std::unique_lock lock(mutex_);
      if (is_clear) spare_.splice(spare_.begin(), batch);
      const Buffers excess = take_excess();
      is_clearing_ = false;
      lock.unlock();  // Freeing waits for the GPU again.
    });
    returned_.clear();
    is_clearing_ = true;
  }

  Buffers take_excess() {
    Buffers excess;
    const size_t max_bytes = gpu_ ? 2 * kMaxIdleBytes : kBatchBytes;
    while (spare_.size() > 2 * kMaxIdle || (spare_.size() > 1 && bytes_of(spare_) > max_bytes))
      excess.splice(excess.end(), spare_, std::prev(spare_.end()));
    return excess;
  }

  std::optional<int> gpu_;
  std::mutex mutex_;
  Buffers returned_, spare_;  // Both lists start with their latest buffer.
  bool is_clearing_ = false;
  std::shared_future<void> clearing_;
};

// Arrays may outlast every static object, so the recyclers are never destroyed.
struct Recyclers {
  std::mutex mutex;
  std::map<std::optional<int>, Recycler> by_gpu;
};
Recyclers& recyclers() {
  static auto* const all = new Recyclers;
  return *all;
}

}  // namespace

Result<std::shared_ptr<Buffer>> take_array_memory(Stream& stream, size_t bytes,
                                                  std::optional<int> gpu) {
  std::unique_lock lock(recyclers().mutex);
  Recycler& recycler = recyclers().by_gpu.try_emplace(gpu, gpu).first->second;
  lock.unlock();
  return recycler.take(stream, round_up(bytes + kRowAlignment, 4096));
}

void settle_array_memory() {
  const std::lock_guard lock(recyclers().mutex);
  for (auto& [gpu, recycler] : recyclers().by_gpu) recycler.settle();
}

}  // namespace wavebrook::python
