// Times the same work on two backends.
#pragma once

#include <functional>

#include "codec/pipeline/device_choice.h"
#include "kernels/runtime/picture.h"

namespace wavebrook {

// A workload runs `iterations` times, from host memory to host memory, and waits for the result.
using Workload = std::function<Status(int iterations)>;
// The maker allocates for the workload, which the stream outlasts.
using MakeWorkload = std::function<Result<Workload>(Stream&)>;

struct BackendTime {
  // All the time of a backend on the host counts as kernel time.
  double kernel_ms() const { return device.backend == Backend::kGpu ? phases.kernel_ms : total_ms; }

  Device device;
  double total_ms = 0;
  double startup_ms = 0;     // Start-up covers the device, allocating, and a first uncounted run.
  PhaseTimes phases;         // Only a GPU has phases.
  double copy_ms = 0;        // As many plain copies, which move `bytes` each, take this long.
  int timed_iterations = 0;  // If these are fewer than were asked for, the total is scaled up.
};

struct SpeedComparison {
  Size size;
  int iterations = 0;
  BackendTime baseline;
  BackendTime contender;
  int64_t bytes = 0;  // An iteration must read and write this many bytes. 0 means unknown.

  double speedup() const { return baseline.total_ms / contender.total_ms; }
};

// Gives the GPU if there is one, whichever backend `chosen` is, and otherwise the CPU.
DeviceChoice fastest_device(const DeviceChoice& chosen);

// Compares a GPU with the cpu backend, or the cpu backend with the reference.
Result<SpeedComparison> compare_speed(const DeviceChoice& contender, Size size, int iterations,
                                      const MakeWorkload& make_workload, int64_t bytes = 0);

}  // namespace wavebrook
