#include "codec/pipeline/device_choice.h"

#include <future>

#include "kernels/runtime/stopwatch.h"
#include "kernels/runtime/threads.h"

namespace wavebrook {

Result<DeviceChoice> choose_device(std::optional<Backend> backend, int gpu_index) {
  const Stopwatch stopwatch;
  const Device wanted{backend.value_or(Backend::kGpu), gpu_index};
  Result<std::unique_ptr<Stream>> stream = Stream::open(wanted);
  if (stream.ok()) {
    return DeviceChoice{wanted, std::move(stream).value(), backend ? "" : "a GPU is ready",
                        stopwatch.ms()};
  }
  if (backend) return stream.status();
  return choose_cpu(stream.status().message());
}

DeviceChoice choose_cpu(std::string reason) {
  DeviceChoice choice = choose_device(Backend::kCpu, 0).value();
  choice.reason = std::move(reason);
  return choice;
}

struct PendingDevice::State {
  // The CPU starts at once, so that what a job does while it waits never depends on timing there.
  void start(const std::function<Result<DeviceChoice>()>& choose, bool is_cpu = false) {
    const std::lock_guard lock(mutex);
    if (choice.valid()) return;
    choice = std::async(std::launch::async, choose);
    if (is_cpu) choice.wait();
  }

  std::mutex mutex;
  std::shared_future<Result<DeviceChoice>> choice;
};

PendingDevice::PendingDevice() : state_(std::make_shared<State>()) {}

PendingDevice::PendingDevice(const std::function<Result<DeviceChoice>()>& start) : PendingDevice() {
  state_->start(start);
}

PendingDevice PendingDevice::by_need() { return {}; }

void PendingDevice::expect(double core_seconds) const {
  // A short job does not keep more cores than these busy.
  constexpr double kSecondsToStart = 0.4;
  constexpr int kMaxCores = 8;
  const bool is_short = core_seconds < kSecondsToStart * std::min(cpu_threads(), kMaxCores);
  const auto choose = [is_short]() -> Result<DeviceChoice> {
    if (is_short) return choose_cpu("the job is done before a GPU could start");
    return choose_device(std::nullopt, 0);
  };
  state_->start(choose, is_short);
}

bool PendingDevice::is_ready() const {
  expect(kEndlessWork);
  return state_->choice.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Result<DeviceChoice> PendingDevice::get() const {
  expect(kEndlessWork);
  return state_->choice.get();
}

}  // namespace wavebrook
