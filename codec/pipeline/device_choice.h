// Chooses a device and starts it.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "kernels/runtime/device.h"

namespace wavebrook {

struct DeviceChoice {
  Device device;
  std::string reason;  // Empty if the backend was asked for by name.
  double startup_ms = 0;
};

// Without a backend, it is the GPU if that can be used and otherwise the CPU.
Result<DeviceChoice> choose_device(std::optional<Backend> backend, int gpu_index);

// A GPU takes a moment to start, in which the input can be opened.
class PendingDevice {
 public:
  PendingDevice(std::optional<Backend> backend, int gpu_index)
      : may_be_gpu_(backend.value_or(Backend::kGpu) == Backend::kGpu),
        choice_(std::async(std::launch::async, choose_device, backend, gpu_index)) {}

  bool may_be_gpu() const { return may_be_gpu_; }
  Result<DeviceChoice> get() const { return choice_.get(); }

 private:
  bool may_be_gpu_;
  std::shared_future<Result<DeviceChoice>> choice_;
};

}  // namespace wavebrook
