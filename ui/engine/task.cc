#include "ui/engine/task.h"

#include "ui/engine/trial.h"

namespace wavebrook::preview {
namespace {

constexpr double kSecondsApart = 0.25;

Result<EncodeReport> encode_sample(const Task& task, const Query& query, EncodeRequest request) {
  request.start = query.frame;
  request.frame_limit = std::holds_alternative<dirac::Settings>(request.settings) ? 3 : 2;
  return encode_trial(request, {query.backend, query.gpu_index}, {.stop = task.stop_token()});
}

// A kernel cannot be stopped as it runs, but its next run can.
KernelRun cancellable(KernelRun run, const Task& task) {
  run.make = [make = run.make, &task](Stream& stream,
                                      std::span<const AnyPlane> inputs) -> Result<Operation> {
    Operation operation = WB_TRY(make(stream, inputs));
    operation.queue = [queue = operation.queue, &task] {
      return task.is_cancelled() ? cancelled() : queue();
    };
    return operation;
  };
  return run;
}

const EncodeRequest& request_of(const Query& query) { return query.sides[kB].value().request; }

}  // namespace

Task::Task(std::function<void()> wake, Work work)
    : wake_(std::move(wake)), thread_([this, work = std::move(work)] {
        const Result<std::string> outcome = without_exceptions([&] { return work(*this); });
        report([&](State& state) { state.outcome = outcome; });
      }) {}

Task::State Task::take_state() {
  const std::lock_guard lock(mutex_);
  return std::exchange(state_, {.progress = state_.progress});
}

void Task::report(const std::function<void(State&)>& change) {
  const std::lock_guard lock(mutex_);
  change(state_);
  wake_();
}

Observer Task::observer() {
  Observer observer{.stop = stop_token()};
  observer.notify = [this](const std::string& line) {
    report([&](State& state) { state.notices.push_back(line); });
  };
  // Drawing takes the cores that the work needs.
  observer.on_progress = [this](const Progress& progress) {
    const std::lock_guard lock(mutex_);
    state_.progress = progress;
    if (since_progress_.seconds() < kSecondsApart) return;
    since_progress_ = {};
    wake_();
  };
  return observer;
}

void Task::tell(const Analysis& analysis) {
  report([&](State& state) { state.analysis = analysis; });
}

Result<EncodeReport> Task::encode(EncodeRequest request, const PendingDevice& device) {
  request.on_quality = [&](const FrameReport& frame) {
    const std::lock_guard lock(mutex_);
    state_.points.push_back({request.start + frame.number, frame.bytes, frame.type, frame.quality});
  };
  request.on_decoded = [&](Stream& stream, const DecodedFrame& frame) {
    return pass_on(stream, frame, request.start);
  };
  return wavebrook::encode(request, device, observer());
}

Status Task::pass_on(Stream& stream, const DecodedFrame& coded, int64_t start) {
  {
    const std::lock_guard lock(mutex_);
    if (since_frame_ && since_frame_->seconds() < kSecondsApart) return {};
    since_frame_ = Stopwatch();
  }
  auto frame = std::make_shared<PreviewFrame>(
      PreviewFrame{start + coded.number, coded.labels.video, coded.labels.orientation()});
  frame->source = frame->filtered = WB_TRY(pool_.copy(stream, {coded.source}, Memory::kDevice));
  frame->decoded = WB_TRY(pool_.copy(stream, {coded.decoded}, Memory::kDevice));
  frame->video.picture = coded.decoded.format;
  WB_TRY(stream.wait());
  frame->quality = coded.quality;
  report([&](State& state) { state.frame = frame; });
  return {};
}

std::string Task::tell(const SpeedComparison& speed, std::string_view what) {
  report([&](State& state) { state.speed = speed; });
  const auto time_of = [&](const BackendTime& time) {
    return fmt::format("{:.2f} ms on {}", time.total_ms / speed.iterations, describe(time.device));
  };
  return fmt::format("Speedup {:.1f} times: {} takes {}, and {}", speed.speedup(), what,
                     time_of(speed.contender), time_of(speed.baseline));
}

Task::Work verify_work(const Query& query, const std::shared_ptr<const KernelCase>& kernel) {
  return [query, kernel](Task& task) -> Result<std::string> {
    const DeviceChoice choice = WB_TRY(choose_device(query.backend, query.gpu_index));
    const std::string agreement =
        fmt::format("Verified: {} and the reference give the same", describe(choice.device));
    if (kernel) {
      KernelRun run = cancellable(kernel->run, task);
      run.checker = Backend::kReference;
      WB_TRY(run_kernel(run, choice));
      return fmt::format("{} result for {}", agreement, kernel->name);
    }
    EncodeRequest request = request_of(query);
    request.checker = Backend::kReference;
    const EncodeReport report = WB_TRY(encode_sample(task, query, request));
    return fmt::format("{} bytes for {} frames from here", agreement, report.frames);
  };
}

Task::Work speedup_work(const Query& query, const std::shared_ptr<const KernelCase>& kernel) {
  return [query, kernel](Task& task) -> Result<std::string> {
    if (kernel) {
      // There is one iteration, so that the bars show what a single frame costs with its transfers.
      KernelRun run = cancellable(kernel->run, task);
      run.compares_speed = true;
      const DeviceChoice choice = WB_TRY(choose_device(query.backend, query.gpu_index));
      return task.tell(WB_TRY(run_kernel(run, choice)).speed.value(), kernel->name);
    }
    EncodeRequest request = request_of(query);
    request.compares_speed = true;
    return task.tell(WB_TRY(encode_sample(task, query, request)).speed.value(), "a frame");
  };
}

}  // namespace wavebrook::preview
