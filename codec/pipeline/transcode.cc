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
  WorkerLane(Transcode& transcode, std::unique_ptr<FrameWorker> worker)
      : transcode_(transcode), worker_(std::move(worker)) {}

  Result<bool> take() override {
    frame_ = WB_TRY(transcode_.read());
    if (!frame_) return false;
    other_packets_ = transcode_.source_->take_other_packets();
    share_ = transcode_.source_->progress();
    return true;
  }

  Status process() override {
    return worker_->process(*frame_).about(fmt::format("frame {}", frame_->number));
  }

  Status deliver() override {
    WB_TRY(worker_->deliver(*frame_, std::move(other_packets_))
               .about(transcode_.request_.output.path));
    ++transcode_.frames_;
    if (const auto& on_progress = transcode_.observer_.on_progress) {
      on_progress({transcode_.frames_, share_, transcode_.stopwatch_.seconds()});
    }
    return {};
  }

 private:
  Transcode& transcode_;
  std::unique_ptr<FrameWorker> worker_;
  std::shared_ptr<const SourceFrame> frame_;
  std::vector<media::Packet> other_packets_;
  std::optional<double> share_;
};

Result<std::unique_ptr<Transcode>> Transcode::open(const TranscodeRequest& request,
                                                   const Observer& observer) {
  if (std::error_code ignored;
      std::filesystem::equivalent(request.input, request.output.path, ignored)) {
    return bad_usage("{}: the output would replace the input", request.output.path);
  }
  WB_TRY(request.output.check().about(request.output.path));
  auto transcode = std::make_unique<Transcode>(request, observer);
  transcode->source_ = WB_TRY(Source::open(request.input, request.frame_limit, observer.notify));
  return transcode;
}

Status Transcode::run(const DeviceChoice& choice, const LoadRules& rules, bool is_lossless,
                      const MakeWorker& make_worker) {
  choice_ = choice;
  rules_ = rules;
  is_lossless_ = is_lossless;
  if (request_.compares_speed) {
    contender_ = fastest_device(choice);
    frames_to_hold_ = frames_to_time(contender_, rules.video.picture);
  }
  if (observer_.on_start) observer_.on_start(choice);
  return run_lanes(choice.device, rules.video.picture, [&](Stream& stream) {
    return std::make_unique<WorkerLane>(*this, make_worker(stream));
  });
}

Result<std::shared_ptr<const SourceFrame>> Transcode::read() {
  std::shared_ptr<const SourceFrame> frame = WB_TRY(source_->read());
  if (!frame) return frame;
  if (held_.size() < frames_to_hold_) held_.push_back(frame);
  const media::SampleTraits now = frame->samples();
  const media::SampleTraits& first = source_->samples();
  if (has_changed_format_ || rules_.keeps_own_format ||
      (now.size == first.size && now.name == first.name)) {
    return frame;
  }
  has_changed_format_ = true;
  const std::string change = fmt::format("the format changes to {}x{} {} after {} frames",
                                         now.size.width, now.size.height, now.name, frame->number);
  if (is_lossless_) return failure("{}, so the result cannot be lossless", change);
  observer_.notify(
      fmt::format("{}; later frames are scaled to {}", change, describe(rules_.video.picture)));
  return frame;
}

TranscodeReport Transcode::report(int64_t bytes) const {
  return {choice_, rules_.video, frames_, bytes, stopwatch_.seconds(), source_->is_damaged()};
}

Stream& reference_stream() {
  static const std::unique_ptr<Stream> stream = Stream::open({Backend::kReference}).value();
  return *stream;
}

}  // namespace wavebrook
