// The speed report shows what -p has measured on two backends.
#include "app/output/report.h"

namespace wavebrook::app {
namespace {

std::string heading_of(Backend backend) {
  constexpr const char* kHeadings[] = {"Reference", "CPU", "GPU"};
  return kHeadings[static_cast<int>(backend)];
}

std::string milliseconds(double ms) { return fmt::format("{:.3f} ms", ms); }

double gigabytes_per_second(const SpeedComparison& speed, double ms) {
  return static_cast<double>(speed.bytes) * speed.iterations / ms / 1e6;
}

Json to_json(const BackendTime& time, const SpeedComparison& speed) {
  Json json = {{"backend", name_of(time.device.backend)},
               {"device", describe(time.device)},
               {"total_ms", time.total_ms},
               {"transfer_ms", time.phases.transfer_ms},
               {"kernel_ms", time.kernel_ms()},
               {"startup_ms", time.startup_ms},
               {"iteration_ms", time.kernel_ms() / speed.iterations}};
  if (speed.bytes == 0) return json;
  json.update({{"gb_per_second", gigabytes_per_second(speed, time.kernel_ms())},
               {"ceiling_gb_per_second", gigabytes_per_second(speed, time.copy_ms)},
               {"share_of_ceiling", time.copy_ms / time.kernel_ms()}});
  return json;
}

void print_iterations(std::FILE* file, const SpeedComparison& speed) {
  constexpr std::string_view kStart = "\n{:<9}  {:>13}", kRates = "  {:>13}  {:>13}  {:>7}";
  fmt::print(file, kStart, "", "One iteration");
  if (speed.bytes > 0) fmt::print(file, kRates, "Data rate", "Ceiling", "Share");
  for (const BackendTime& time : {speed.baseline, speed.contender}) {
    fmt::print(file, kStart, heading_of(time.device.backend),
               fmt::format("{:.4f} ms", time.kernel_ms() / speed.iterations));
    const auto rate = [&](double ms) {
      return fmt::format("{:.2f} GB/s", gigabytes_per_second(speed, ms));
    };
    if (speed.bytes > 0)
      fmt::print(file, kRates, rate(time.kernel_ms()), rate(time.copy_ms),
                 fmt::format("{:.1f} %", 100 * time.copy_ms / time.kernel_ms()));
  }
  fmt::print(file,
             "\n\nStart-up is in no total. It is starting the device, allocating memory and one "
             "first run.\nOne iteration is the kernels' time, without transfers.\n");
  if (speed.baseline.timed_iterations < speed.iterations)
    fmt::print(file, "The reference's total is scaled up from {} of the iterations.\n",
               speed.baseline.timed_iterations);
  if (speed.bytes > 0)
    fmt::print(
        file, "The ceiling is the rate of a plain copy that reads and writes the same {:.3g} MB.\n",
        static_cast<double>(speed.bytes) / 1e6);
}

}  // namespace

Json to_json(const SpeedComparison& speed) {
  return {{"width", speed.size.width},
          {"height", speed.size.height},
          {"iterations", speed.iterations},
          {"baseline", to_json(speed.baseline, speed)},
          {"contender", to_json(speed.contender, speed)},
          {"speedup", speed.speedup()}};
}

void print_speed(std::FILE* file, const SpeedComparison& speed) {
  constexpr std::string_view kTotals = "{:>6}  {:>6}  {:>10}  {:>20}  {:>14}  {:>7}\n";
  constexpr std::string_view kPhases = "{:<9}  {:>13}  {:>13}  {:>13}  {}\n";
  fmt::print(file, kTotals, "Width", "Height", "Iterations",
             heading_of(speed.baseline.device.backend) + " Total Time",
             heading_of(speed.contender.device.backend) + " Total Time", "Speedup");
  fmt::print(file, kTotals, speed.size.width, speed.size.height, speed.iterations,
             milliseconds(speed.baseline.total_ms), milliseconds(speed.contender.total_ms),
             fmt::format("{:.2f}x", speed.speedup()));
  fmt::print(file, "\n");
  fmt::print(file, kPhases, "", "Transfers", "Kernels", "Start-up", "Device");
  for (const BackendTime& time : {speed.baseline, speed.contender}) {
    const Backend backend = time.device.backend;
    std::string device = describe(time.device);
    if (backend == Backend::kCpu) device += fmt::format(", {} threads", cpu_threads());
    fmt::print(file, kPhases, heading_of(backend),
               backend == Backend::kGpu ? milliseconds(time.phases.transfer_ms) : "-",
               milliseconds(time.kernel_ms()), milliseconds(time.startup_ms), device);
  }
  print_iterations(file, speed);
}

}  // namespace wavebrook::app
