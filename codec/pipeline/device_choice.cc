#include "codec/pipeline/device_choice.h"

#include "kernels/runtime/stopwatch.h"
#include "kernels/runtime/stream.h"

namespace wavebrook {

Result<DeviceChoice> choose_device(std::optional<Backend> backend, int gpu_index) {
  const Stopwatch stopwatch;
  const Device wanted{backend.value_or(Backend::kGpu), gpu_index};
  const Status opened = Stream::open(wanted).status();
  if (opened.ok()) return DeviceChoice{wanted, backend ? "" : "a GPU is ready", stopwatch.ms()};
  if (backend) return opened;
  return DeviceChoice{{Backend::kCpu, gpu_index}, opened.message()};
}

}  // namespace wavebrook
