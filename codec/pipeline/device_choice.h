// Chooses a device and starts it.
#pragma once

#include <functional>

#include "kernels/runtime/stream.h"

namespace wavebrook {

struct DeviceChoice {
  Result<std::unique_ptr<Stream>> open_stream() const { return first_stream->open_sibling(); }

  Device device;
  std::shared_ptr<const Stream> first_stream;
  std::string reason;  // The reason is empty if the backend was asked for by name.
  double startup_ms = 0;
};

// Without a backend, chooses the GPU if that can be used and otherwise the CPU.
Result<DeviceChoice> choose_device(std::optional<Backend> backend, int gpu_index);
DeviceChoice choose_cpu(std::string reason);

inline constexpr double kEndlessWork = 1e300;

// A GPU takes a moment to start, in which the input can be opened. Any thread may use it.
class PendingDevice {
 public:
  PendingDevice(std::optional<Backend> backend, int gpu_index)
      : PendingDevice([=] { return choose_device(backend, gpu_index); }) {}
  explicit PendingDevice(const std::function<Result<DeviceChoice>()>& start);
  // Starts nothing until expect() says how much work there is, or the device is asked for.
  static PendingDevice by_need();

  // The first call for such a device chooses the CPU, if that does the work before a GPU could
  // start.
  void expect(double core_seconds) const;
  bool is_ready() const;
  Result<DeviceChoice> get() const;

 private:
  PendingDevice();

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace wavebrook
