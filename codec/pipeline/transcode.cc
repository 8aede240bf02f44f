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
  WB_TRY(transcode->start());
  return transcode;
}

Status Transcode::start() {
  source_ = WB_TRY(Source::open(
      {request_.input, request_.raw, {&device_, request_.verifies, request_.compares_speed}},
      notifier()));
  track_ = source_->track();
  filters_ = settle_filters(request_.filters, track_, notifier());
  const int64_t first_timestamp = source_->upcoming()->timestamp;
  media::FrameIndex index;
  if (request_.start > 0) {
    constexpr int kMostReordered = 64;
    Result<media::FrameIndex> found =
        source_->index([&](int64_t frames) { return frames - kMostReordered < request_.start; });
    if (found.ok()) index = std::move(found).value();
  }
  WB_TRY(select(index, 0, request_.frame_limit));
  if (request_.start == 0) return {};
  track_.origin = (source_->upcoming()->timestamp - first_timestamp) * filters_.rate_factor() +
                  range_.skipped * media::frame_duration(track_);
  return {};
}

Status Transcode::select(const media::FrameIndex& index, int64_t first,
                         std::optional<int64_t> count) {
  const int64_t shot = request_.start + first;
  const int64_t frame =
      std::max<int64_t>(shot / filters_.rate_factor() - (filters_.deinterlacing ? 1 : 0), 0);
  if (!WB_TRY(about(request_.input, source_->seek(index, frame))))
    return failure("{}: it ends before frame {}", request_.input, shot);
  track_.input = &source_->input();
  range_ = {shot - frame * filters_.rate_factor(), first, count};
  if (count)
    source_->stop_before(
        ShotSequence::frames_for(shot + std::min(*count, INT64_MAX - shot), filters_));
  return {};
}

Status Transcode::check() const {
  WB_TRY(observer_.check());
  return notices_.check().about(request_.input);
}

Filters settle_filters(Filters filters, media::Track& track, const Notify& notify) {
  if (!filters.deinterlacing) return filters;
  VideoFormat& video = track.labels.video;
  const Scan declared = std::exchange(video.scan, Scan::kProgressive);
  if (filters.deinterlacing->keeps_both_fields) {
    video.frame_rate = video.frame_rate.doubled();
    track.time_base = track.time_base.inverse().doubled().inverse();
  }
  if (filters.deinterlacing->is_order_forced) return filters;
  if (declared != Scan::kProgressive) {
    filters.deinterlacing->order = declared;
  } else {
    notify("the input is not labelled as interlaced; assuming top field first (see --field-order)");
  }
  return filters;
}

Status Transcode::run(const LoadRules& rules, bool is_lossless, const MakeWorker& make_worker,
                      const Pacing& pacing) {
  WB_TRY(check());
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
  if (observer_.on_start) observer_.on_start(choice_);
  notices_.release();
  ShotSequence shots(reader, filters_, media::frame_duration(source_->track()), range_);
  int lanes = pacing.lanes ? pacing.lanes(choice_.device)
                           : lanes_for_frames(choice_.device, rules.video.picture);
  if (is_long_gop && !is_gpu) lanes = 1;
  WB_TRY(run_lanes(choice_.device, lanes, [&](Stream& stream) {
    return std::make_unique<WorkerLane>(*this, shots, pacing.frames_per_turn, make_worker(stream));
  }));
  if (frames_ == 0)
    return failure("{}: it ends before frame {}", request_.input,
                   request_.start + range_.first_number);
  return check();
}

Result<Turn> Transcode::take(ShotSequence& shots) {
  WB_TRY(check());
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
  if (!filters_.deinterlacing && !has_changed_scan_ &&
      std::exchange(scan_, frame.scan()).value_or(frame.scan()) != frame.scan()) {
    has_changed_scan_ = true;
    notifier()(fmt::format("the field order changes to {} after {} frames; all are labelled {}",
                           name_of(frame.scan()), frame.number, name_of(rules_.video.scan)));
  }
  if (has_changed_format_ || rules_.keeps_own_format) return {};
  const media::SampleTraits now = frame.samples();
  const media::SampleTraits& first = source_->samples();
  if (now.size == first.size && now.name == first.name) return {};
  has_changed_format_ = true;
  const std::string change = fmt::format("the format changes to {}x{} {} after {} frames",
                                         now.size.width, now.size.height, now.name, frame.number);
  if (is_lossless_) return failure("{}, so the result cannot be lossless", change);
  notifier()(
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
