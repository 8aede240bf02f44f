#include "codec/pipeline/transcode.h"

#include <algorithm>
#include <filesystem>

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
  WorkerLane(Transcode& transcode, ReadAhead& reader, std::unique_ptr<FrameWorker> worker)
      : transcode_(transcode), reader_(reader), worker_(std::move(worker)) {}

  Result<bool> take() override {
    share_ = WB_TRY(transcode_.take(reader_));
    return share_.frame != nullptr;
  }

  Status process() override {
    return worker_->process(*share_.frame).about(fmt::format("frame {}", share_.frame->number));
  }

  Status deliver() override {
    WB_TRY(worker_->deliver(*share_.frame, std::move(share_.other_packets))
               .about(transcode_.request_.output.path));
    ++transcode_.frames_;
    if (const auto& on_progress = transcode_.observer_.on_progress) {
      on_progress({transcode_.frames_, share_.progress, transcode_.stopwatch_.seconds()});
    }
    return {};
  }

 private:
  Transcode& transcode_;
  ReadAhead& reader_;
  std::unique_ptr<FrameWorker> worker_;
  Share share_;
};

Result<std::unique_ptr<Transcode>> Transcode::open(const TranscodeRequest& request,
                                                   const Observer& observer) {
  if (std::error_code ignored;
      std::filesystem::equivalent(request.input, request.output.path, ignored)) {
    return bad_usage("{}: the output would replace the input", request.output.path);
  }
  WB_TRY(request.output.check().about(request.output.path));
  auto transcode = std::make_unique<Transcode>(request, observer);
  transcode->source_ =
      WB_TRY(Source::open(request.input, request.frame_limit, transcode->notifier()));
  return transcode;
}

Status Transcode::run(const PendingDevice& device, const LoadRules& rules, bool is_lossless,
                      const MakeWorker& make_worker) {
  rules_ = rules;
  is_lossless_ = is_lossless;
  constexpr int64_t kBacklogBytes = 256 << 20;
  ReadAhead reader(*source_);
  if (device.may_be_gpu()) reader.start(kBacklogBytes / rules.video.picture.bytes());
  choice_ = WB_TRY(device.get());
  if (choice_.device.backend != Backend::kGpu) reader.stop();
  if (request_.compares_speed) {
    contender_ = fastest_device(choice_);
    frames_to_hold_ = frames_to_time(contender_, rules.video.picture);
  }
  start_notifying();
  return run_lanes(choice_.device, rules.video.picture, [&](Stream& stream) {
    return std::make_unique<WorkerLane>(*this, reader, make_worker(stream));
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

Result<Share> Transcode::take(ReadAhead& reader) {
  Share share = WB_TRY(reader.take());
  if (!share.frame) {
    last_other_packets_ = std::move(share.other_packets);
    return Share{};
  }
  if (held_.size() < frames_to_hold_) held_.push_back(share.frame);
  WB_TRY(check_format(*share.frame));
  return share;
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

Stream& reference_stream() {
  static const std::unique_ptr<Stream> stream = Stream::open({Backend::kReference}).value();
  return *stream;
}

}  // namespace wavebrook
