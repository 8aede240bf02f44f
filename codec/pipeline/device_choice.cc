#include "codec/pipeline/device_choice.h"

#include <future>

#include "kernels/runtime/stopwatch.h"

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
  DeviceChoice cpu = WB_TRY(choose_device(Backend::kCpu, gpu_index));
  cpu.reason = stream.status().message();
  return cpu;
}

struct PendingDevice::Future : std::shared_future<Result<DeviceChoice>> {};

PendingDevice::PendingDevice(std::function<Result<DeviceChoice>()> start)
    : future_(std::make_shared<Future>(Future{std::async(std::launch::async, std::move(start))})) {}

bool PendingDevice::is_ready() const {
  return future_->wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Result<DeviceChoice> PendingDevice::get() const { return future_->get(); }

}  // namespace wavebrook
