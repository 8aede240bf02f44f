#include "codec/pipeline/speed.h"

#include "kernels/runtime/stopwatch.h"
#include "kernels/runtime/threads.h"

namespace wavebrook {
namespace {

// Gives the mean time of a copy within the device's memory, which reads half of the bytes and
// writes the other half. So it gains as much from the caches as the work does.
Result<double> time_copy(Stream& stream, int64_t bytes) {
  constexpr int kCopies = 20, kPiece = 1 << 16;
  const int64_t half = divide_up<int64_t>(bytes, 2);
  const Buffer from = WB_TRY(stream.allocate(half, Memory::kDevice));
  const Buffer to = WB_TRY(stream.allocate(half, Memory::kDevice));
  const auto copy_pieces = [&](int first, int end) {
    const int64_t start = int64_t{first} * kPiece;
    stream.copy(to.data() + start, from.data() + start,
                std::min(int64_t{end} * kPiece, half) - start);
  };
  const auto pieces = static_cast<int>(divide_up<int64_t>(half, kPiece));
  const auto copy = [&](int times) {
    for (int i = 0; i < times; ++i) {
      if (stream.has_own_memory()) {
        copy_pieces(0, pieces);
      } else {
        parallel_for(pieces, 1, copy_pieces);
      }
    }
    return stream.wait();
  };
  WB_TRY(copy(2));
  PhaseTimes phases;
  stream.record_times(&phases);
  const Stopwatch stopwatch;
  const Status status = copy(kCopies);
  stream.record_times(nullptr);
  WB_TRY(status);
  return (stream.has_own_memory() ? phases.transfer_ms : stopwatch.ms()) / kCopies;
}

Result<BackendTime> time_on(const DeviceChoice& choice, int iterations, int64_t bytes,
                            const MakeWorkload& make_workload) {
  BackendTime time{.device = choice.device};
  const Stopwatch startup;
  const std::unique_ptr<Stream> stream = WB_TRY(choice.open_stream());
  Workload run = WB_TRY(make_workload(*stream));
  const Stopwatch first_run;
  WB_TRY(run(1));
  // The reference takes seconds for some kernels. Unlike frames of a video, their runs are alike.
  constexpr double kMaxReferenceMs = 1000;
  const bool is_sampled = choice.device.backend == Backend::kReference && bytes > 0;
  const double affordable = is_sampled ? kMaxReferenceMs / first_run.ms() : iterations;
  time.timed_iterations = static_cast<int>(std::clamp<double>(affordable, 1, iterations));
  time.startup_ms = choice.startup_ms + startup.ms();

  stream->record_times(&time.phases);
  const Stopwatch total;
  WB_TRY(run(time.timed_iterations));
  time.total_ms = total.ms() * iterations / time.timed_iterations;
  stream->record_times(nullptr);
  run = nullptr;
  if (bytes > 0) time.copy_ms = iterations * WB_TRY(time_copy(*stream, bytes));
  return time;
}

}  // namespace

DeviceChoice fastest_device(const DeviceChoice& chosen) {
  if (chosen.device.backend == Backend::kGpu) return chosen;
  return choose_device(std::nullopt, chosen.device.gpu_index).value();
}

Result<SpeedComparison> compare_speed(const DeviceChoice& contender, Size size, int iterations,
                                      const MakeWorkload& make_workload, int64_t bytes) {
  const Backend baseline =
      contender.device.backend == Backend::kGpu ? Backend::kCpu : Backend::kReference;
  SpeedComparison comparison{.size = size, .iterations = iterations, .bytes = bytes};
  const DeviceChoice slower = WB_TRY(choose_device(baseline, 0));
  comparison.baseline = WB_TRY(time_on(slower, iterations, bytes, make_workload));
  comparison.contender = WB_TRY(time_on(contender, iterations, bytes, make_workload));
  return comparison;
}

}  // namespace wavebrook
