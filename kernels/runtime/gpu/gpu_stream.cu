#include "kernels/runtime/gpu/gpu_stream.cuh"

#include <cstring>
#include <map>
#include <mutex>

#include "kernels/runtime/foreign_work.h"
#include "kernels/runtime/gpu/allocator.cuh"
#include "kernels/runtime/stopwatch.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook {
namespace gpu {
namespace {

// Exists for exactly the targets that the real kernels were built for.
__global__ void coverage_probe() {}

Result<int> count_gpus() {
  WB_TRY(check_cards());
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

bool has_passed(hipEvent_t event) {
  if (hipEventQuery(event) != hipErrorNotReady) return true;
  static_cast<void>(hipGetLastError());  // HIP would blame the next launch for it.
  return false;
}

// The moment from which all streams of a GPU count, which is that of the first call.
hipEvent_t timeline_origin(int gpu_index, hipStream_t stream) {
  static std::mutex mutex;
  static std::map<int, hipEvent_t> origins;
  const std::lock_guard lock(mutex);
  hipEvent_t& origin = origins[gpu_index];
  if (origin == nullptr && hipEventCreate(&origin) == hipSuccess &&
      hipEventRecord(origin, stream) == hipSuccess)
    static_cast<void>(hipEventSynchronize(origin));
  return origin;
}

}  // namespace

struct GpuEvent final : Event {
  ~GpuEvent() override { static_cast<void>(hipEventDestroy(event)); }

  bool has_passed() const override { return gpu::has_passed(event); }
  Status wait() const override { return status_of(gpu_index, hipEventSynchronize(event)); }

  hipEvent_t event = nullptr;
  int gpu_index = 0;
};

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
  for (const Mark& mark : marks_) check(hipEventDestroy(mark.event));
  for (hipEvent_t event : spare_events_) check(hipEventDestroy(event));
  if (done_ != nullptr) check(hipEventDestroy(done_));
  if (stream_ != nullptr && !is_borrowed_) check(hipStreamDestroy(stream_));
}

void GpuStream::fill(void* device_data, uint8_t byte, size_t bytes) {
  enter(&PhaseTimes::kernel_ms);
  check(hipMemsetAsync(device_data, byte, bytes, stream_));
}

CudaHandles GpuStream::bind_cuda() const {
  if (hipSetDevice(device().gpu_index) != hipSuccess) return {};
  return {cuda_context(), stream_};
}

int64_t GpuStream::free_bytes() {
  check(hipSetDevice(device().gpu_index));
  return free_bytes_on(device().gpu_index);
}

Result<Buffer> GpuStream::allocate(size_t bytes, Memory memory) {
  check(hipSetDevice(device().gpu_index));
  Buffer buffer = WB_TRY(allocate_on(device().gpu_index, bytes, memory));
  if (memory == Memory::kHost) {
    std::memset(buffer.data(), 0, bytes);
  } else {
    zero(buffer.data(), bytes);
  }
  return buffer;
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
  const timeline::Span waiting = timeline::Span::idle();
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
  const std::shared_ptr<GpuEvent> mark = events_.take();
  mark->gpu_index = device().gpu_index;
  enter(nullptr);
  collect_times();
  if (mark->event == nullptr) check(hipEventCreateWithFlags(&mark->event, kEventFlags));
  check(hipEventRecord(mark->event, stream_));
  while (!held_.empty() && held_.front().until && held_.front().until->has_passed())
    held_.pop_front();
  for (auto held = held_.rbegin(); held != held_.rend() && !held->until; ++held) held->until = mark;
  WB_TRY(status_of(mark->gpu_index, error_));
  return mark;
}

void GpuStream::follow(const Event& event) {
  enter(nullptr);
  check(hipStreamWaitEvent(stream_, static_cast<const GpuEvent&>(event).event, 0));
}

// Waking from sleep takes about as long as coding a 1080p frame.
bool GpuStream::watch() {
  constexpr double kMaxMs = 0.5;
  for (const Stopwatch stopwatch; stopwatch.ms() < kMaxMs;) {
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
  const Phase current = marks_.empty() ? nullptr : marks_.back().phase;
  if (phase == current || (current == nullptr && times_ == nullptr && !timeline::is_running()))
    return;
  if (spare_events_.empty()) check(hipEventCreate(&spare_events_.emplace_back()));
  marks_.push_back({phase, spare_events_.back()});
  spare_events_.pop_back();
  if (timeline::is_running()) timeline_origin(device().gpu_index, stream_);
  check(hipEventRecord(marks_.back().event, stream_));
}

void GpuStream::collect_times() {
  const auto ms_between = [&](hipEvent_t first, hipEvent_t second) {
    float ms = 0;
    check(hipEventElapsedTime(&ms, first, second));
    return double{ms};
  };
  for (; marks_.size() > 1 && has_passed(marks_[1].event); marks_.pop_front()) {
    const auto [phase, begin] = marks_.front();
    spare_events_.push_back(begin);
    if (phase == nullptr) continue;
    const double ms = ms_between(begin, marks_[1].event);
    if (times_ != nullptr) times_->*phase += ms;
    if (!timeline::is_running()) continue;
    const double start = ms_between(timeline_origin(device().gpu_index, stream_), begin);
    timeline::add_interval(
        phase == &PhaseTimes::kernel_ms ? Activity::kKernels : Activity::kTransfers, start / 1000,
        (start + ms) / 1000);
  }
}

}  // namespace gpu

std::string_view gpu_toolchain() { return gpu::kToolchain; }

std::shared_ptr<void> keep_current_gpu() {
  return {nullptr, [current = gpu::current_context()](void*) { gpu::set_context(current); }};
}

Status make_foreign_stream_wait(void* stream, const Event& event) {
  const auto& own = static_cast<const gpu::GpuEvent&>(event);
  WB_TRY(gpu::status_of(own.gpu_index, hipSetDevice(own.gpu_index)));
  return gpu::status_of(own.gpu_index,
                        hipStreamWaitEvent(static_cast<hipStream_t>(stream), own.event, 0));
}

Status wait_for_whole_gpu(int gpu_index) {
  WB_TRY(gpu::status_of(gpu_index, hipSetDevice(gpu_index)));
  return gpu::status_of(gpu_index, hipDeviceSynchronize());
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
