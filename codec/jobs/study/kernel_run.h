// Runs one operation on planes, from host memory to host memory: once, against the reference, or
// against the clock.
#pragma once

#include "codec/operations/kernel_table.h"
#include "codec/pipeline/speed.h"

namespace wavebrook {

// An operation is a kernel that is bound to a stream and to inputs on its device.
struct Operation {
  std::function<Status()> queue;
  std::vector<AnyPlane> outputs;  // The outputs are in device memory, and `queue` owns them.
};
using MakeOperation = std::function<Result<Operation>(Stream&, PlaneSpan inputs)>;

MakeOperation operation_of(const Kernel& kernel, const KernelSettings& settings);

// Pictures of noise, and a kernel's inputs from any pictures, are made in host memory.
Result<std::vector<Picture>> noise_pictures(const PictureFormat& format, int count, uint64_t seed);
Result<std::vector<Plane>> inputs_from(std::span<const Picture> pictures, const Kernel& kernel,
                                       const KernelSettings& settings);

std::vector<AnyPlane> views_of(std::span<const Plane> planes);
// Copies the planes, and waits for the copies.
Result<std::vector<Plane>> copy_planes(Stream& stream, PlaneSpan planes, Memory memory);

// Runs the operation on `checker`, and fails unless it gives the outputs that `stream` gave.
Status verify(const Stream& stream, PlaneSpan outputs, Backend checker, const MakeOperation& make,
              PlaneSpan inputs);

struct KernelRun {
  MakeOperation make;
  std::vector<AnyPlane> inputs;    // The inputs are in host memory.
  Size size;                       // The size is only reported.
  int iterations = 1;              // All iterations share one upload and one download.
  std::optional<Backend> checker;  // A checker must give the same outputs.
  bool compares_speed = false;
};

struct KernelReport {
  std::unique_ptr<Stream> stream;
  std::shared_ptr<void> storage;
  std::vector<AnyPlane> outputs;  // The outputs are in host memory, and `storage` owns them.
  double ms = 0;                  // The time covers all iterations and both transfers.
  std::optional<SpeedComparison> speed;
};

// Fails for settings that the kernel does not take, and if the machine lacks the memory for the
// run.
Status check_run(const KernelRun& request, const Kernel& kernel, const KernelSettings& settings);

Result<KernelReport> run_kernel(const KernelRun& request, const DeviceChoice& choice);

}  // namespace wavebrook
