// An ordered queue of work on one device, and the memory that the work uses. The host backends
// run each item at once, so code above the kernels is the same for all three.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "kernels/runtime/device.h"
#include "kernels/runtime/status.h"

namespace wavebrook {

// On a GPU stream, host memory is pinned. On the others both kinds are ordinary memory.
enum class Memory { kHost, kDevice };

// Keep a buffer for the whole sequence: freeing one can stall a GPU.
class Buffer {
 public:
  Buffer() = default;
  Buffer(void* data, size_t size, void (*release)(void*)) : data_(data, release), size_(size) {}

  template <class T = uint8_t>
  T* data() const {
    return static_cast<T*>(data_.get());
  }
  size_t size() const { return data_ ? size_ : 0; }

 private:
  std::unique_ptr<void, void (*)(void*)> data_{nullptr, nullptr};
  size_t size_ = 0;
};

// Rows of bytes to copy.
struct RowCopy {
  void* to;
  size_t to_stride;
  const void* from;
  size_t from_stride;
  size_t row_bytes;
  size_t rows;

  void run_on_host() const;
};

// Time by a GPU's own clock.
struct PhaseTimes {
  double transfer_ms = 0;
  double kernel_ms = 0;
};

// For a library that queues work of its own.
struct CudaHandles {
  void* context = nullptr;
  void* stream = nullptr;
};

// The end of the work that had been queued on a stream at some moment. Any thread may use it.
class Event {
 public:
  virtual ~Event() = default;

  virtual bool has_passed() const = 0;
  virtual Status wait() const = 0;
};

// One thread at a time may use a stream. Queueing never fails: wait() reports the first error.
class Stream : Immovable {
 public:
  // Starts the device if need be. Fails for a GPU that is missing or that the build cannot use.
  // A GPU's work goes on the `borrowed` stream of CUDA or HIP, if there is one.
  static Result<std::unique_ptr<Stream>> open(Device device, void* borrowed = nullptr);

  virtual ~Stream() = default;

  // Another on the same device. Any thread may call it.
  virtual Result<std::unique_ptr<Stream>> open_sibling() const { return open(device_); }

  Device device() const { return device_; }
  Backend backend() const { return device_.backend; }
  // Whether the device cannot use the host's memory, nor the host the device's.
  virtual bool has_own_memory() const { return false; }
  // Whether data in `memory` must be copied before code that runs in `user` can use it.
  bool is_remote(Memory memory, Memory user) const { return has_own_memory() && memory != user; }

  // Null unless it is an NVIDIA card, whose context then is the thread's. Any thread may call it.
  virtual CudaHandles bind_cuda() const { return {}; }
  // Of a device with memory of its own.
  virtual int64_t free_bytes() { return 0; }

  // Zeroed, and aligned for any vector.
  virtual Result<Buffer> allocate(size_t bytes, Memory memory) = 0;
  // Replaces a buffer that is too small. Its contents are lost.
  Status reserve(Buffer& buffer, size_t bytes, Memory memory);
  // A device copy of a table.
  template <class T>
  Result<Buffer> upload(std::span<const T> table) {
    Buffer buffer = WB_TRY(allocate(table.size_bytes(), Memory::kDevice));
    copy(buffer.data(), table.data(), table.size_bytes());
    WB_TRY(wait());
    return buffer;
  }

  // Where the device can read `values`. If that takes a copy, it is queued into `buffer`.
  template <class T>
  Result<const T*> stage(std::span<const T> values, Buffer& buffer) {
    if (!is_remote(Memory::kHost, Memory::kDevice)) return values.data();
    WB_TRY(reserve(buffer, values.size_bytes(), Memory::kDevice));
    copy(buffer.data(), values.data(), values.size_bytes());
    return buffer.data<T>();
  }

  // Either side of a copy may be host or device memory.
  virtual void copy(const RowCopy& rows) = 0;
  void copy(void* to, const void* from, size_t bytes) { copy({to, bytes, from, bytes, bytes, 1}); }

  // Until all queued work is done. It spins for half a millisecond before it sleeps, unless the
  // stream is patient: other streams keep the device busy, and the cores have other work.
  virtual Status wait() = 0;
  void be_patient() { is_patient_ = true; }

  // An event after the work so far, or null if that is done. Fails if queueing has.
  virtual Result<std::shared_ptr<const Event>> mark() { return nullptr; }
  // Later work waits for the event. The host does not.
  virtual void follow(const Event& /*event*/) {}
  // Keeps memory alive until the work up to the next mark() or wait() is done.
  virtual void hold(const std::shared_ptr<const void>& /*memory*/) {}

  // From now on wait() adds the time of finished work to `times`; null stops that.
  virtual void record_times(PhaseTimes* /*times*/) {}

 protected:
  explicit Stream(Device device) : device_(device) {}
  bool is_patient() const { return is_patient_; }

 private:
  Device device_;
  bool is_patient_ = false;
};

// The stream of the reference backend, which holds no state and so may be shared.
Stream& reference_stream();

// Defined only in builds with GPU code.
Result<std::unique_ptr<Stream>> open_gpu_stream(int gpu_index, void* borrowed);

}  // namespace wavebrook
