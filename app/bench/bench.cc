#include "app/bench/bench.h"

#include <algorithm>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook::bench {

Result<Measurement> time_steps(Stream& stream, int warm_up,
                               const std::function<Status(int)>& step) {
  constexpr int kMinSteps = 5;
  constexpr int kMaxSteps = 500;
  constexpr double kSeconds = 1;
  for (int i = 0; i < warm_up; ++i) WB_TRY(step(i));
  std::vector<double> times;
  const Stopwatch all;
  for (int i = 0; i < kMaxSteps; ++i) {
    if (i >= kMinSteps && all.seconds() >= kSeconds) break;
    const Stopwatch one;
    WB_TRY(step(i));
    times.push_back(one.ms());
  }
  Measurement result{.ms = median_of(times)};
  if (stream.backend() != Backend::kGpu) return result;

  // Reading the GPU's clock costs the host some time, so that is a run of its own.
  constexpr int kClockedSteps = 100;
  PhaseTimes phases;
  stream.record_times(&phases);
  Status status;
  for (int i = 0; i < kClockedSteps && status.ok(); ++i) status = step(i);
  stream.record_times(nullptr);
  WB_TRY(status);
  result.device_ms = (phases.transfer_ms + phases.kernel_ms) / kClockedSteps;
  return result;
}

Result<double> median_ms(int repeats, const std::function<Status()>& work) {
  std::vector<double> times(repeats);
  for (double& ms : times) {
    const Stopwatch stopwatch;
    WB_TRY(work());
    ms = stopwatch.ms();
  }
  return median_of(times);
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace wavebrook::bench
