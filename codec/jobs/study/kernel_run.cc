#include "codec/jobs/study/kernel_run.h"

#include <unistd.h>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

Result<Operation> bind_kernel(const PreparedKernel& kernel, bool inverts, Stream& stream,
                              const std::vector<AnyPlane>& inputs) {
  std::vector<AnyPlane> outputs = kernel.outputs;
  if (inverts) {
    for (const PlaneFormat& format : inputs) outputs.push_back({format});
  }
  const auto storage = std::make_shared<std::vector<Plane>>();
  for (AnyPlane& output : outputs) {
    if (output.data != nullptr) continue;
    storage->push_back(WB_TRY(Plane::create(stream, output, Memory::kDevice)));
    output = storage->back().view();
  }
  const auto queue = [kernel, inverts, inputs, outputs, storage]() -> Status {
    const PlaneSpan results = PlaneSpan(outputs).first(kernel.outputs.size());
    WB_TRY(kernel.queue(inputs, results));
    if (!inverts) return {};
    return kernel.queue_inverse(results, PlaneSpan(outputs).subspan(results.size()));
  };
  return Operation{queue, outputs};
}

// A staged operation has its planes on the host too. Only a GPU needs two of each.
struct StagedOperation {
  static Result<std::shared_ptr<StagedOperation>> create(Stream& stream, const KernelRun& request) {
    auto staged = std::make_shared<StagedOperation>();
    if (!stream.is_remote(Memory::kHost, Memory::kDevice)) {
      staged->operation = WB_TRY(request.make(stream, request.inputs));
      return staged;
    }
    staged->pinned_inputs = WB_TRY(copy_planes(stream, request.inputs, Memory::kHost));
    staged->device_inputs = WB_TRY(copy_planes(stream, request.inputs, Memory::kDevice));
    staged->operation = WB_TRY(request.make(stream, views_of(staged->device_inputs)));
    staged->pinned_outputs = WB_TRY(copy_planes(stream, staged->operation.outputs, Memory::kHost));
    return staged;
  }

  Status run(Stream& stream, int iterations) const {
    for (size_t i = 0; i < device_inputs.size(); ++i)
      copy_plane(stream, pinned_inputs[i].view(), device_inputs[i].view());
    for (int i = 0; i < iterations; ++i) WB_TRY(operation.queue());
    for (size_t i = 0; i < pinned_outputs.size(); ++i)
      copy_plane(stream, operation.outputs[i], pinned_outputs[i].view());
    return stream.wait();
  }

  std::vector<AnyPlane> host_outputs() const {
    return pinned_outputs.empty() ? operation.outputs : views_of(pinned_outputs);
  }

  std::vector<Plane> pinned_inputs, device_inputs, pinned_outputs;
  Operation operation;
};

// Fails unless this machine can hold as many copies of a plane as the run would make.
Status check_room(const KernelRun& request, std::string_view what, const PlaneFormat& plane) {
  // The rest of the system needs a quarter.
  const int64_t room = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE) / 4 * 3;
  const int64_t needed = plane.bytes() * (request.checker || request.compares_speed ? 2 : 1);
  if (needed <= room) return {};
  return beyond_limit("{} needs {:.1f} GB of memory, and this machine can spare {:.1f}", what,
                      static_cast<double>(needed) / 1e9, static_cast<double>(room) / 1e9);
}

}  // namespace

MakeOperation operation_of(const Kernel& kernel, const KernelSettings& settings) {
  return [&kernel, settings](Stream& stream, PlaneSpan inputs) -> Result<Operation> {
    const PreparedKernel prepared = WB_TRY(kernel.prepare(stream, settings));
    const bool inverts = settings.inverts && prepared.queue_inverse;
    return bind_kernel(prepared, inverts, stream, {inputs.begin(), inputs.end()});
  };
}

std::vector<AnyPlane> views_of(std::span<const Plane> planes) {
  std::vector<AnyPlane> views(planes.size());
  std::transform(planes.begin(), planes.end(), views.begin(), std::mem_fn(&Plane::view));
  return views;
}

Result<std::vector<Plane>> copy_planes(Stream& stream, PlaneSpan planes, Memory memory) {
  std::vector<Plane> copies(planes.size());
  for (size_t i = 0; i < planes.size(); ++i)
    copies[i] = WB_TRY(Plane::copy_of(stream, planes[i], memory));
  WB_TRY(stream.wait());
  return copies;
}

Status verify(const Stream& stream, PlaneSpan outputs, Backend checker, const MakeOperation& make,
              PlaneSpan inputs) {
  const auto other = WB_TRY(Stream::open({checker}));
  const Operation expected = WB_TRY(make(*other, inputs));
  WB_TRY(expected.queue());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (const auto where = first_difference(outputs[i], expected.outputs[i])) {
      return mismatch("the {} backend differs from the {} at output {}, {}",
                      name_of(stream.backend()), name_of(checker), i, *where);
    }
  }
  return {};
}

Status check_run(const KernelRun& request, const Kernel& kernel, const KernelSettings& settings) {
  const KernelSettings settled = WB_TRY(kernel.settle(settings));
  if (settled.keeps_volume)
    WB_TRY(check_room(request, "the volume", settled.stereo.volume_format(settled.size)));
  if (!settled.stereo.is_semi_global) return {};
  return check_room(request, "semi-global matching", settled.stereo.sums_format(settled.size));
}

Result<KernelReport> run_kernel(const KernelRun& request, const DeviceChoice& choice) {
  KernelReport report;
  report.stream = WB_TRY(choice.open_stream());
  const auto staged = WB_TRY(StagedOperation::create(*report.stream, request));
  // A first run also loads the code and maps the memory.
  if (request.iterations > 1) WB_TRY(staged->run(*report.stream, 1));
  const Stopwatch stopwatch;
  WB_TRY(staged->run(*report.stream, request.iterations));
  report.ms = stopwatch.ms();
  report.outputs = staged->host_outputs();
  report.storage = staged;

  if (request.checker)
    WB_TRY(verify(*report.stream, report.outputs, *request.checker, request.make, request.inputs));
  if (!request.compares_speed) return report;
  const auto make_workload = [&](Stream& stream) -> Result<Workload> {
    const auto timed = WB_TRY(StagedOperation::create(stream, request));
    return [timed, &stream](int iterations) { return timed->run(stream, iterations); };
  };
  int64_t bytes = 0;
  for (const auto& planes : {request.inputs, report.outputs}) {
    for (const AnyPlane& plane : planes) bytes += plane.bytes();
  }
  const SpeedComparison& speed = report.speed.emplace(WB_TRY(compare_speed(
      fastest_device(choice), request.size, request.iterations, make_workload, bytes)));
  // The same work is not to be reported with two times.
  for (const BackendTime& time : {speed.baseline, speed.contender}) {
    if (time.device.backend == choice.device.backend) report.ms = time.total_ms;
  }
  return report;
}

}  // namespace wavebrook
