// Runs one operation on planes, from host memory to host memory: once, against the reference, or
// against the clock.
#pragma once

#include "codec/pipeline/speed.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Bound to a stream and to inputs on its device.
struct Operation {
  std::function<Status()> queue;
  std::vector<AnyPlane> outputs;           // In device memory.
  std::vector<std::shared_ptr<void>> own;  // Whatever the two above need to stay alive.

  Result<AnyPlane> add_output(Stream& stream, const PlaneFormat& format);
  template <class T>
  T& keep(T object) {
    return *static_cast<T*>(own.emplace_back(std::make_shared<T>(std::move(object))).get());
  }
};
using MakeOperation = std::function<Result<Operation>(Stream&, std::span<const AnyPlane> inputs)>;

std::vector<AnyPlane> views_of(std::span<const Plane> planes);
// Waits for the copies.
Result<std::vector<Plane>> copy_planes(Stream& stream, std::span<const AnyPlane> planes,
                                       Memory memory);

// Runs the operation on `checker`, and fails unless it gives the outputs that `stream` gave.
Status verify(const Stream& stream, std::span<const AnyPlane> outputs, Stream& checker,
              const MakeOperation& make, std::span<const AnyPlane> inputs);

struct KernelRun {
  MakeOperation make;
  std::vector<AnyPlane> inputs;    // In host memory.
  Size size;                       // To report.
  int iterations = 1;              // Between one upload and one download.
  std::optional<Backend> checker;  // If set, it must give the same outputs.
  bool compares_speed = false;
};

struct KernelReport {
  std::unique_ptr<Stream> stream;  // These two own the outputs.
  std::shared_ptr<void> storage;
  std::vector<AnyPlane> outputs;  // In host memory.
  double ms = 0;                  // For all iterations and both transfers.
  std::optional<SpeedComparison> speed;
};

Result<KernelReport> run_kernel(const KernelRun& request, const DeviceChoice& choice);

// Fails unless this machine can hold as many copies of an output as the run would make.
Status check_room(const KernelRun& request, std::string_view what, const PlaneFormat& output);

}  // namespace wavebrook
