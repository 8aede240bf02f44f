#include "codec/jobs/preview/task.h"

#include <unistd.h>

namespace wavebrook::preview {
namespace {

// The output goes to a file of no consequence.
Result<EncodeReport> encode_sample(const Task& task, const Query& query, EncodeRequest request) {
  const bool is_long_gop = std::holds_alternative<dirac::Settings>(request.settings);
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error)
    return failure("there is no folder for temporary files (see TMPDIR): {}", error.message());
  request.output = {folder / fmt::format("wavebrook-viewer-{}.mov", getpid()), true};
  request.start = query.frame;
  request.frame_limit = is_long_gop ? 3 : 2;
  request.is_strict = false;
  Result<EncodeReport> report = encode(request, {query.backend, query.gpu_index},
                                       {.is_cancelled = [&] { return task.is_cancelled(); }});
  std::filesystem::remove(request.output.path, error);
  return report;
}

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

Result<EncodeReport> Task::encode(EncodeRequest request, const PendingDevice& device) {
  Observer observer{.is_cancelled = [this] { return is_cancelled(); }};
  observer.notify = [this](const std::string& line) {
    report([&](State& state) { state.notices.push_back(line); });
  };
  // The frames wake the viewer often enough.
  observer.on_progress = [this](const Progress& progress) {
    const std::lock_guard lock(mutex_);
    state_.progress = progress;
  };
  request.on_quality = [&](const FrameReport& frame) {
    const std::lock_guard lock(mutex_);
    state_.points.push_back({request.start + frame.number, frame.bytes, frame.type,
                             frame.quality.psnr(), frame.quality.ssim()});
  };
  request.on_decoded = [&](Stream& stream, const DecodedFrame& frame) {
    return pass_on(stream, frame, request.start);
  };
  return wavebrook::encode(request, device, observer);
}

Status Task::pass_on(Stream& stream, const DecodedFrame& coded, int64_t start) {
  constexpr double kSecondsApart = 0.25;
  {
    const std::lock_guard lock(mutex_);
    if (since_frame_ && since_frame_->seconds() < kSecondsApart) return {};
    since_frame_ = Stopwatch();
  }
  auto frame = std::make_shared<Frame>(
      Frame{start + coded.number, coded.labels.video, coded.labels.orientation()});
  frame->source = frame->filtered = WB_TRY(keep_on_host(stream, coded.source));
  frame->decoded = WB_TRY(keep_on_host(stream, coded.decoded));
  frame->quality = coded.quality;
  report([&](State& state) { state.frame = frame; });
  return {};
}

Task::Work export_work(const Query& query) {
  return [query](Task& task) -> Result<std::string> {
    const EncodeReport report =
        WB_TRY(task.encode(query.request, {query.backend, query.gpu_index}));
    return fmt::format("Exported {} frames to {}: {:.2f} MB in {:.1f} s", report.frames,
                       query.request.output.path, static_cast<double>(report.bytes) / 1e6,
                       report.seconds);
  };
}

Task::Work verify_work(const Query& query) {
  return [query](Task& task) -> Result<std::string> {
    EncodeRequest request = query.request;
    request.checker = Backend::kReference;
    const EncodeReport report = WB_TRY(encode_sample(task, query, request));
    return fmt::format("Verified: {} and the reference give the same bytes for {} frames from here",
                       describe(report.choice.device), report.frames);
  };
}

Task::Work speedup_work(const Query& query) {
  return [query](Task& task) -> Result<std::string> {
    EncodeRequest request = query.request;
    request.compares_speed = true;
    const SpeedComparison speed = WB_TRY(encode_sample(task, query, request)).speed.value();
    const auto time_of = [&](const BackendTime& time) {
      return fmt::format("{:.2f} ms on {}", time.total_ms / speed.iterations,
                         describe(time.device));
    };
    return fmt::format("Speedup {:.1f} times: a frame takes {}, and {}", speed.speedup(),
                       time_of(speed.contender), time_of(speed.baseline));
  };
}

}  // namespace wavebrook::preview
