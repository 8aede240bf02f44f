#include "codec/pipeline/transcode.h"

#include <algorithm>

namespace wavebrook {
namespace {

// More than a GPU's cache holds. Few, if the reference must code them.
size_t frames_to_time(const DeviceChoice& contender, const PictureFormat& format) {
  constexpr int64_t kBytes = 128 << 20;
  const int64_t most = contender.device.backend == Backend::kGpu ? 100 : 8;
  return std::clamp<int64_t>(kBytes / format.bytes(), 1, most);
}

}  // namespace

class Transcode::WorkerLane final : public Lane {
 public:
  WorkerLane(Transcode& transcode, ShotSequence& shots, int frames_per_turn,
             std::unique_ptr<FrameWorker> worker)
      : transcode_(transcode),
        shots_(shots),
        frames_per_turn_(frames_per_turn),
        worker_(std::move(worker)) {}

  Result<bool> take() override {
    turn_ = {};
    for (frames_ = 0; frames_ < frames_per_turn_; ++frames_) {
      Turn next = WB_TRY(transcode_.take(shots_));
      if (!next.shot.frame) break;
      turn_.shot = std::move(next.shot);
      turn_.progress = next.progress;
      std::move(next.other_packets.begin(), next.other_packets.end(),
                std::back_inserter(turn_.other_packets));
      WB_TRY(about_frame(turn_.shot.number, worker_->gather(turn_.shot)));
    }
    return frames_ > 0;
  }

  Status process() override {
    const Status status = worker_->process(turn_.shot);
    return worker_->names_frames() ? status : about_frame(turn_.shot.number, status);
  }

  Status deliver() override {
    WB_TRY(worker_->deliver(turn_.shot, std::move(turn_.other_packets))
               .about(transcode_.request_.output.path));
    transcode_.frames_ += frames_;
    if (const auto& on_progress = transcode_.observer_.on_progress) {
      on_progress({transcode_.frames_, turn_.progress, transcode_.stopwatch_.seconds()});
    }
    return {};
  }

 private:
  Transcode& transcode_;
  ShotSequence& shots_;
  int frames_per_turn_;
  std::unique_ptr<FrameWorker> worker_;
  Turn turn_;
  int frames_ = 0;
};

Result<std::unique_ptr<Transcode>> Transcode::open(const TranscodeRequest& request,
                                                   const PendingDevice& device,
                                                   const Observer& observer) {
  WB_TRY(request.output.check_beside(request.input));
  auto transcode = std::make_unique<Transcode>(request, device, observer);
  std::optional<int64_t> limit = request.frame_limit;
  if (limit) limit = ShotSequence::frames_for(*limit, request.filters);
  transcode->source_ = WB_TRY(Source::open(request.input, limit, transcode->notifier(),
                                           {&device, request.verifies, request.compares_speed}));
  transcode->plan_filters();
  return transcode;
}

void Transcode::plan_filters() {
  track_ = source_->track();
  filters_ = request_.filters;
  if (!filters_.deinterlacing) return;
  VideoFormat& video = track_.labels.video;
  const Scan declared = std::exchange(video.scan, Scan::kProgressive);
  if (filters_.deinterlacing->keeps_both_fields) {
    video.frame_rate = video.frame_rate.doubled();
    track_.time_base = track_.time_base.inverse().doubled().inverse();
  }
  if (filters_.deinterlacing->is_order_forced) return;
  if (declared != Scan::kProgressive) {
    filters_.deinterlacing->order = declared;
  } else {
    notifier()(
        "the input is not labelled as interlaced; assuming top field first (see --field-order)");
  }
}

Status Transcode::run(const LoadRules& rules, bool is_lossless, const MakeWorker& make_worker,
                      const Pacing& pacing) {
  rules_ = rules;
  is_lossless_ = is_lossless;
  constexpr int64_t kBacklogBytes = 256 << 20;
  ReadAhead reader(*source_);
  // Dirac is decoded as it is read, and has all threads for that.
  const bool is_long_gop = source_->long_gop() != nullptr;
  constexpr int kLongGopBacklog = 4;
  if (is_long_gop && cpu_threads() > 1) reader.start(kLongGopBacklog);
  if (!is_long_gop && device_.may_be_gpu())
    reader.start(kBacklogBytes / rules.video.picture.bytes());
  choice_ = WB_TRY(device_.get());
  const bool is_gpu = choice_.device.backend == Backend::kGpu;
  if (!is_gpu && !is_long_gop) reader.stop();
  if (request_.compares_speed) {
    contender_ = fastest_device(choice_);
    frames_to_hold_ = frames_to_time(contender_, rules.video.picture);
  }
  start_notifying();
  ShotSequence shots(reader, filters_, media::frame_duration(source_->track()),
                     request_.frame_limit);
  int lanes = pacing.lanes ? pacing.lanes(choice_.device)
                           : lanes_for_frames(choice_.device, rules.video.picture);
  if (is_long_gop && !is_gpu) lanes = 1;
  return run_lanes(choice_.device, lanes, [&](Stream& stream) {
    return std::make_unique<WorkerLane>(*this, shots, pacing.frames_per_turn, make_worker(stream));
  });
}

Notify Transcode::notifier() {
  return [this](const std::string& line) {
    const std::lock_guard lock(notice_mutex_);
    if (has_started_) return observer_.notify(line);
    early_notices_.push_back(line);
  };
}

void Transcode::start_notifying() {
  const std::lock_guard lock(notice_mutex_);
  has_started_ = true;
  if (observer_.on_start) observer_.on_start(choice_);
  for (const std::string& line : early_notices_) observer_.notify(line);
}

Result<Turn> Transcode::take(ShotSequence& shots) {
  if (has_ended_) return Turn{};
  Turn turn = WB_TRY(shots.take());
  if (!turn.shot.frame) {
    has_ended_ = true;
    last_other_packets_ = std::move(turn.other_packets);
    return Turn{};
  }
  if (held_.size() < frames_to_hold_) held_.push_back(turn.shot);
  WB_TRY(check_format(*turn.shot.frame));
  return turn;
}

Status Transcode::check_format(const SourceFrame& frame) {
  if (has_changed_format_ || rules_.keeps_own_format) return {};
  const media::SampleTraits now = frame.samples();
  const media::SampleTraits& first = source_->samples();
  if (now.size == first.size && now.name == first.name) return {};
  has_changed_format_ = true;
  const std::string change = fmt::format("the format changes to {}x{} {} after {} frames",
                                         now.size.width, now.size.height, now.name, frame.number);
  if (is_lossless_) return failure("{}, so the result cannot be lossless", change);
  observer_.notify(
      fmt::format("{}; later frames are scaled to {}", change, describe(rules_.video.picture)));
  return {};
}

TranscodeReport Transcode::report(int64_t bytes) const {
  return {choice_, rules_.video, frames_, bytes, stopwatch_.seconds(), source_->is_damaged()};
}

Result<std::optional<SpeedComparison>> Transcode::time_workload(const MakeWorkload& make) const {
  if (!request_.compares_speed) return std::nullopt;
  return WB_TRY(
      compare_speed(contender_, rules_.video.picture.size, static_cast<int>(held_.size()), make));
}

Result<std::optional<SpeedComparison>> Transcode::time_shots(const MakeShotWork& make) const {
  return time_workload([&](Stream& stream) -> Workload {
    const auto cache = std::make_shared<FrameCache>();
    return [this, cache, work = make(stream, *cache)](int shots) -> Status {
      cache->forget();
      for (const Shot& shot : held_shots().first(shots)) WB_TRY(work(shot));
      return {};
    };
  });
}

Status about_frame(int64_t number, const Status& status) {
  return status.ok() ? status : status.about(fmt::format("frame {}", number));
}

Status check_against_reference(const Stream& stream, const std::optional<std::string>& difference) {
  if (!difference) return {};
  return mismatch("the {} backend differs from the reference at {}", name_of(stream.backend()),
                  *difference);
}

}  // namespace wavebrook
