#include "kernels/runtime/gpu/gpu_stream.cuh"

#include <cstring>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace gpu {
namespace {

// Exists for exactly the targets that the real kernels were built for.
__global__ void coverage_probe() {}

void free_device(void* data) { static_cast<void>(hipFree(data)); }
void free_pinned(void* data) { static_cast<void>(hipHostFree(data)); }

Result<int> count_gpus() {
  int count = 0;
  const hipError_t result = hipGetDeviceCount(&count);
  if (result == hipErrorInsufficientDriver) {
    return failure("no GPU: the {} driver is missing or too old", kToolchain);
  }
  if (result == hipErrorNoDevice || (result == hipSuccess && count == 0)) {
    return failure("no GPU: {} finds no device", kToolchain);
  }
  if (result != hipSuccess) return failure("no GPU: {}", hipGetErrorString(result));
  return count;
}

Result<GpuInfo> inspect_gpu(int index) {
  hipDeviceProp_t gpu{};
  const hipError_t result = hipGetDeviceProperties(&gpu, index);
  if (result != hipSuccess) return failure("GPU {}: {}", index, hipGetErrorString(result));
  return GpuInfo{gpu.name, architecture_of(gpu), gpu.totalGlobalMem, gpu.multiProcessorCount};
}

Status status_of(int gpu_index, hipError_t error) {
  if (error == hipSuccess) return {};
  return failure("GPU {} failed: {}", gpu_index, hipGetErrorString(error));
}

// Waiting on a blocking event sleeps; waiting on a stream would spin.
constexpr unsigned kEventFlags = hipEventBlockingSync | hipEventDisableTiming;

struct GpuEvent final : Event {
  ~GpuEvent() override { static_cast<void>(hipEventDestroy(event)); }

  bool has_passed() const override {
    if (hipEventQuery(event) != hipErrorNotReady) return true;
    static_cast<void>(hipGetLastError());  // HIP would blame the next launch for it.
    return false;
  }
  Status wait() const override { return status_of(gpu_index, hipEventSynchronize(event)); }

  hipEvent_t event = nullptr;
  int gpu_index = 0;
};

}  // namespace

GpuStream::GpuStream(int gpu_index, void* borrowed)
    : Stream({Backend::kGpu, gpu_index}),
      stream_(static_cast<hipStream_t>(borrowed)),
      is_borrowed_(borrowed != nullptr) {
  check(hipSetDevice(gpu_index));
  if (!is_borrowed_) check(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking));
  check(hipEventCreateWithFlags(&done_, kEventFlags));
}

GpuStream::~GpuStream() {
  if (!held_.empty()) static_cast<void>(GpuStream::wait());
  for (hipEvent_t mark : marks_) check(hipEventDestroy(mark));
  if (done_ != nullptr) check(hipEventDestroy(done_));
  if (stream_ != nullptr && !is_borrowed_) check(hipStreamDestroy(stream_));
}

void GpuStream::fill(void* device_data, uint8_t byte, size_t bytes) {
  enter(&PhaseTimes::kernel_ms);
  check(hipMemsetAsync(device_data, byte, bytes, stream_));
}

Result<Buffer> GpuStream::allocate(size_t bytes, Memory memory) {
  check(hipSetDevice(device().gpu_index));
  const bool pinned = memory == Memory::kHost;
  const size_t size = std::max<size_t>(bytes, 1);
  void* data = nullptr;
  const hipError_t result =
      pinned ? hipHostMalloc(&data, size, hipHostMallocPortable) : hipMalloc(&data, size);
  if (result != hipSuccess) {
    static_cast<void>(hipGetLastError());  // Or the next launch would be blamed for it.
    return failure("cannot allocate {} bytes of {} memory: {}", bytes, pinned ? "pinned" : "GPU",
                   hipGetErrorString(result));
  }
  if (pinned) {
    std::memset(data, 0, bytes);
  } else {
    zero(data, bytes);
  }
  return Buffer(data, bytes, pinned ? free_pinned : free_device);
}

void GpuStream::copy(const RowCopy& rows) {
  enter(&PhaseTimes::transfer_ms);
  if (rows.to_stride == rows.row_bytes && rows.from_stride == rows.row_bytes) {
    check(
        hipMemcpyAsync(rows.to, rows.from, rows.row_bytes * rows.rows, hipMemcpyDefault, stream_));
  } else {
    check(hipMemcpy2DAsync(rows.to, rows.to_stride, rows.from, rows.from_stride, rows.row_bytes,
                           rows.rows, hipMemcpyDefault, stream_));
  }
}

Status GpuStream::wait() {
  enter(nullptr);
  if (is_patient() || !watch()) {
    check(hipEventRecord(done_, stream_));
    check(hipEventSynchronize(done_));
  }
  collect_times();
  held_.clear();
  return status_of(device().gpu_index, error_);
}

Result<std::shared_ptr<const Event>> GpuStream::mark() {
  const auto mark = std::make_shared<GpuEvent>();
  mark->gpu_index = device().gpu_index;
  check(hipSetDevice(mark->gpu_index));
  check(hipEventCreateWithFlags(&mark->event, kEventFlags));
  check(hipEventRecord(mark->event, stream_));
  while (!held_.empty() && held_.front().until && held_.front().until->has_passed())
    held_.pop_front();
  for (auto held = held_.rbegin(); held != held_.rend() && !held->until; ++held) held->until = mark;
  WB_TRY(status_of(mark->gpu_index, error_));
  return mark;
}

void GpuStream::follow(const Event& event) {
  check(hipSetDevice(device().gpu_index));
  check(hipStreamWaitEvent(stream_, static_cast<const GpuEvent&>(event).event, 0));
}

// Waking from sleep takes about as long as coding a 1080p frame.
bool GpuStream::watch() {
  constexpr double kMostMs = 0.5;
  for (const Stopwatch stopwatch; stopwatch.ms() < kMostMs;) {
    const hipError_t result = hipStreamQuery(stream_);
    if (result != hipErrorNotReady) {
      check(result);
      return true;
    }
    static_cast<void>(hipGetLastError());  // HIP would blame the next launch for it.
  }
  return false;
}

void GpuStream::enter(Phase phase) {
  check(hipSetDevice(device().gpu_index));
  if (times_ == nullptr || (!phases_.empty() && phases_.back() == phase)) return;
  if (marks_.size() == phases_.size()) check(hipEventCreate(&marks_.emplace_back()));
  check(hipEventRecord(marks_[phases_.size()], stream_));
  phases_.push_back(phase);
}

void GpuStream::collect_times() {
  for (size_t i = 0; times_ != nullptr && i + 1 < phases_.size(); ++i) {
    float ms = 0;
    check(hipEventElapsedTime(&ms, marks_[i], marks_[i + 1]));
    times_->*phases_[i] += ms;
  }
  phases_.clear();
}

}  // namespace gpu

std::string_view gpu_toolchain() { return gpu::kToolchain; }

std::shared_ptr<void> keep_current_gpu() {
  return {nullptr, [current = gpu::current_context()](void*) { gpu::set_context(current); }};
}

Result<std::vector<GpuInfo>> list_gpus() {
  std::vector<GpuInfo> gpus(WB_TRY(gpu::count_gpus()));
  for (size_t i = 0; i < gpus.size(); ++i) gpus[i] = WB_TRY(gpu::inspect_gpu(static_cast<int>(i)));
  return gpus;
}

Result<std::unique_ptr<Stream>> open_gpu_stream(int gpu_index, void* borrowed) {
  const int count = WB_TRY(gpu::count_gpus());
  if (gpu_index >= count) {
    return failure("there is no GPU {}: this machine has {}, numbered from 0", gpu_index, count);
  }
  auto stream = std::make_unique<gpu::GpuStream>(gpu_index, borrowed);
  WB_TRY(stream->wait());
  hipFuncAttributes attributes{};
  if (hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(gpu::coverage_probe)) !=
      hipSuccess) {
    static_cast<void>(hipGetLastError());
    const GpuInfo info = WB_TRY(gpu::inspect_gpu(gpu_index));
    return failure("this build has no code for GPU {} ({}): add {} to {} and rebuild", gpu_index,
                   info.name, info.architecture, gpu::kTargetsOption);
  }
  stream->allow_chains(gpu::can_chain(attributes));
  return stream;
}

}  // namespace wavebrook
