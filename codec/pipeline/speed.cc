#include "codec/pipeline/speed.h"

#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

Result<BackendTime> time_on(const DeviceChoice& choice, int iterations,
                            const MakeWorkload& make_workload) {
  BackendTime time{.device = choice.device};
  const Stopwatch startup;
  const std::unique_ptr<Stream> stream = WB_TRY(choice.open_stream());
  const Workload run = WB_TRY(make_workload(*stream));
  WB_TRY(run(1));
  time.startup_ms = choice.startup_ms + startup.ms();

  stream->record_times(&time.phases);
  const Stopwatch total;
  WB_TRY(run(iterations));
  time.total_ms = total.ms();
  stream->record_times(nullptr);
  return time;
}

}  // namespace

DeviceChoice fastest_device(const DeviceChoice& chosen) {
  if (chosen.device.backend == Backend::kGpu) return chosen;
  return choose_device(std::nullopt, chosen.device.gpu_index).value();
}

Result<SpeedComparison> compare_speed(const DeviceChoice& contender, Size size, int iterations,
                                      const MakeWorkload& make_workload) {
  const Backend baseline =
      contender.device.backend == Backend::kGpu ? Backend::kCpu : Backend::kReference;
  SpeedComparison comparison{size, iterations};
  comparison.baseline =
      WB_TRY(time_on(WB_TRY(choose_device(baseline, 0)), iterations, make_workload));
  comparison.contender = WB_TRY(time_on(contender, iterations, make_workload));
  return comparison;
}

}  // namespace wavebrook
