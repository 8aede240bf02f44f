#include "codec/jobs/study/kernel_run.h"

#include <unistd.h>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

// An operation with its planes on both sides. Only a GPU needs two of each.
class Setup {
 public:
  static Result<std::shared_ptr<Setup>> create(Stream& stream, const MakeOperation& make,
                                               std::span<const AnyPlane> inputs) {
    auto setup = std::make_shared<Setup>(stream);
    if (!stream.is_remote(Memory::kHost, Memory::kDevice)) {
      setup->operation_ = WB_TRY(make(stream, inputs));
      return setup;
    }
    setup->pinned_inputs_ = WB_TRY(copy_planes(stream, inputs, Memory::kHost));
    setup->device_inputs_ = WB_TRY(copy_planes(stream, inputs, Memory::kDevice));
    const std::vector<AnyPlane> uploaded = views_of(setup->device_inputs_);
    setup->operation_ = WB_TRY(make(stream, uploaded));
    setup->pinned_outputs_ = WB_TRY(copy_planes(stream, setup->operation_.outputs, Memory::kHost));
    return setup;
  }
  explicit Setup(Stream& stream) : stream_(stream) {}

  Status run(int iterations) const {
    for (size_t i = 0; i < device_inputs_.size(); ++i) {
      copy_plane(stream_, pinned_inputs_[i].view(), device_inputs_[i].view());
    }
    for (int i = 0; i < iterations; ++i) WB_TRY(operation_.queue());
    for (size_t i = 0; i < pinned_outputs_.size(); ++i) {
      copy_plane(stream_, operation_.outputs[i], pinned_outputs_[i].view());
    }
    return stream_.wait();
  }

  std::vector<AnyPlane> outputs() const {
    return pinned_outputs_.empty() ? operation_.outputs : views_of(pinned_outputs_);
  }

 private:
  Stream& stream_;
  std::vector<Plane> pinned_inputs_, device_inputs_, pinned_outputs_;
  Operation operation_;
};

}  // namespace

Result<AnyPlane> Operation::add_output(Stream& stream, const PlaneFormat& format) {
  return outputs.emplace_back(keep(WB_TRY(Plane::create(stream, format, Memory::kDevice))).view());
}

std::vector<AnyPlane> views_of(std::span<const Plane> planes) {
  std::vector<AnyPlane> views(planes.size());
  std::transform(planes.begin(), planes.end(), views.begin(), std::mem_fn(&Plane::view));
  return views;
}

Result<std::vector<Plane>> copy_planes(Stream& stream, std::span<const AnyPlane> planes,
                                       Memory memory) {
  std::vector<Plane> copies(planes.size());
  for (size_t i = 0; i < planes.size(); ++i) {
    copies[i] = WB_TRY(Plane::copy_of(stream, planes[i], memory));
  }
  WB_TRY(stream.wait());
  return copies;
}

Status verify(const Stream& stream, std::span<const AnyPlane> outputs, Stream& checker,
              const MakeOperation& make, std::span<const AnyPlane> inputs) {
  const Operation expected = WB_TRY(make(checker, inputs));
  WB_TRY(expected.queue());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (const auto where = first_difference(outputs[i], expected.outputs[i])) {
      return mismatch("the {} backend differs from the {} at output {}, {}",
                      name_of(stream.backend()), name_of(checker.backend()), i, *where);
    }
  }
  return {};
}

Result<KernelReport> run_kernel(const KernelRun& request, const DeviceChoice& choice) {
  KernelReport report;
  report.stream = WB_TRY(choice.open_stream());
  const auto setup = WB_TRY(Setup::create(*report.stream, request.make, request.inputs));
  // A first run also loads the code and maps the memory.
  if (request.iterations > 1) WB_TRY(setup->run(1));
  const Stopwatch stopwatch;
  WB_TRY(setup->run(request.iterations));
  report.ms = stopwatch.ms();
  report.outputs = setup->outputs();
  report.storage = setup;

  if (request.checker) {
    const auto checker = WB_TRY(Stream::open({*request.checker}));
    WB_TRY(verify(*report.stream, report.outputs, *checker, request.make, request.inputs));
  }
  if (!request.compares_speed) return report;
  const auto make_workload = [&](Stream& stream) -> Result<Workload> {
    const auto timed = WB_TRY(Setup::create(stream, request.make, request.inputs));
    return [timed](int iterations) { return timed->run(iterations); };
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

Status check_room(const KernelRun& request, std::string_view what, const PlaneFormat& output) {
  // The rest of the system needs some too.
  const int64_t room = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE) / 4 * 3;
  const int64_t needed = output.bytes() * (request.checker || request.compares_speed ? 2 : 1);
  if (needed <= room) return {};
  return beyond_limit("{} needs {:.1f} GB of memory, and this machine can spare {:.1f}", what,
                      static_cast<double>(needed) / 1e9, static_cast<double>(room) / 1e9);
}

}  // namespace wavebrook
