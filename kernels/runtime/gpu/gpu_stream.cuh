// The Stream of the gpu backend, as kernels see it.
#pragma once

#include <deque>
#include <vector>

#include "kernels/runtime/gpu/vendor.cuh"
#include "kernels/runtime/pool.h"
#include "kernels/runtime/stream.h"

namespace wavebrook::gpu {

struct GpuEvent;

class GpuStream final : public Stream {
 public:
  GpuStream(int gpu_index, void* borrowed);
  ~GpuStream() override;

  static GpuStream& of(Stream& stream) { return static_cast<GpuStream&>(stream); }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 blocks, int threads, Arguments... arguments) {
    call([&](hipStream_t stream) {
      launch_kernel(kernel, blocks, threads, stream, arguments...);
      return hipGetLastError();
    });
  }
  // The same without the usual gap of a few microseconds, where the GPU can. Every thread of the
  // kernel must call follow_previous_kernel(), before it touches the memory of the kernel before.
  template <class... Parameters, class... Arguments>
  void chain(void (*kernel)(Parameters...), dim3 blocks, int threads, Arguments... arguments) {
    if (!chains_) return launch(kernel, blocks, threads, arguments...);
    call([&](hipStream_t stream) {
      return launch_early(kernel, blocks, threads, stream, arguments...);
    });
  }
  void allow_chains(bool are_allowed) { chains_ = are_allowed; }
  // For a library's kernels: `queue` takes the vendor's stream and returns its error code.
  template <class Queue>
  void call(Queue queue) {
    enter(&PhaseTimes::kernel_ms);
    // HIP 7 keeps the error of any earlier call, the caller's too.
    static_cast<void>(hipGetLastError());
    check(queue(stream_));
  }
  void fill(void* device_data, uint8_t byte, size_t bytes);
  void zero(void* device_data, size_t bytes) { fill(device_data, 0, bytes); }

  bool has_own_memory() const override { return true; }
  CudaHandles bind_cuda() const override;
  int64_t free_bytes() override;
  Result<Buffer> allocate(size_t bytes, Memory memory) override;
  using Stream::copy;
  void copy(const RowCopy& rows) override;
  Status wait() override;
  Result<std::shared_ptr<const Event>> mark() override;
  void follow(const Event& event) override;
  void hold(const std::shared_ptr<const void>& memory) override { held_.push_back({memory}); }
  void record_times(PhaseTimes* times) override { times_ = times; }

 private:
  using Phase = double PhaseTimes::*;
  struct Held {
    std::shared_ptr<const void> memory;
    std::shared_ptr<const Event> until;
  };

  // It begins a phase, and ends the one before. Null is none.
  struct Mark {
    Phase phase;
    hipEvent_t event;
  };

  // Precedes all queued work: selects the GPU for this thread, and marks a change of phase.
  void enter(Phase phase);
  // Says whether the work ended within a moment.
  bool watch();

  // Of the phases that have ended and passed.
  void collect_times();
  void check(hipError_t result) {
    if (error_ == hipSuccess) error_ = result;
  }

  hipStream_t stream_ = nullptr;
  bool is_borrowed_;
  bool chains_ = false;
  hipEvent_t done_ = nullptr;
  hipError_t error_ = hipSuccess;
  Pool<GpuEvent> events_;  // Making an event holds up all other threads that use the GPU.
  std::deque<Held> held_;
  PhaseTimes* times_ = nullptr;
  std::deque<Mark> marks_;
  std::vector<hipEvent_t> spare_events_;
};

}  // namespace wavebrook::gpu
