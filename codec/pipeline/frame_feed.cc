#include "codec/pipeline/frame_feed.h"

#include <cmath>

#include "codec/media/pixel_format.h"

namespace wavebrook {
namespace {

// The model's input is read beside the frames, for its other tracks. Its video is not decoded.
class FedVideo final : public FrameSource {
 public:
  FedVideo(std::shared_ptr<FrameFeed> feed, std::unique_ptr<media::Input> model)
      : FrameSource(std::move(model)),
        feed_(std::move(feed)),
        format_(feed_->format()),
        info_(media::InputInfo::of_frames(format_.frame_rate)) {
    info_.time_base = format_.frame_rate.inverse();
    if (input() != nullptr) follow(input()->info());
    if (format_.has_own_times) refine_clock();
  }

  const media::InputInfo& info() const override { return info_; }
  void interrupt() override { feed_->end(); }

  media::InputState state() const override {
    if (input() == nullptr) return {};
    media::InputState state = input()->state();
    if (!is_whole_ || format_.has_own_times) state.video_end.reset();
    if (state.video_end) *state.video_end *= clock_factor_;
    return state;
  }

  Result<std::optional<SourceFrame>> next(int64_t /*wanted*/) override {
    std::optional<FedFrame> fed = feed_->take();
    if (!fed) {
      WB_TRY(finish_model());
      return std::nullopt;
    }
    seconds_ = fed->seconds.value_or(usual_time());
    ++frames_;
    SourceFrame& frame = fed->frame;
    if (info_.has_timestamps)
      frame.stated_pts = std::llround((seconds_ + info_.start_seconds) / info_.time_base.value());
    if (format_.model && !labels_) settle_labels(format_.model->labels, frame.samples());
    frame.given_labels = labels_;
    WB_TRY(read_model(seconds_ + period() + media::kInterleavingSeconds));
    return frame;
  }

 private:
  double period() const { return 1 / format_.frame_rate.value(); }

  double usual_time() const {
    if (format_.model && frames_ < format_.model->times.size())
      return format_.model->times[frames_];
    return frames_ > 0 ? seconds_ + period() : 0;
  }

  void follow(const media::InputInfo& model) {
    info_.tracks = model.tracks;
    info_.container = model.container;
    info_.video_stream = model.video_stream;
    info_.frame_rate = model.frame_rate;  // The timecode counts at the model's rate.
    info_.states_centre_siting = model.states_centre_siting;
    if (!model.has_timestamps) return;
    info_.has_timestamps = true;
    info_.start_seconds = model.start_seconds;
    info_.clock_start = model.clock_start;
    info_.time_base = model.time_base;
    speed_clock(format_.model.value().clock_factor);
    if (info_.time_base.value() > period() * 1.001) refine_clock();
  }

  void speed_clock(int factor) {
    clock_factor_ *= factor;
    info_.time_base = info_.time_base.inverse().times(factor).inverse();
  }

  void refine_clock() {
    constexpr double kTicksInASecond = 90000;
    info_.has_timestamps = true;
    speed_clock(std::max(static_cast<int>(kTicksInASecond * info_.time_base.value()), 1));
  }

  void settle_labels(media::Labels labels, const SampleTraits& samples) {
    labels.video.frame_rate = format_.frame_rate;
    if (samples.is_rgb) labels.video.is_full_range = false;
    labels_ = std::make_shared<const media::Labels>(std::move(labels));
  }

  Status read_model(double until) {
    while (input() != nullptr && model_seconds_ < until) {
      const std::optional<media::AvPacket> packet = WB_TRY(input()->next());
      const std::optional<int64_t> pts = packet ? media::pts_of(**packet) : std::nullopt;
      if (pts) model_seconds_ = input()->info().seconds_at(*pts);
      if (!packet) model_seconds_ = INFINITY;
    }
    return {};
  }

  // The other tracks go on to their own ends only if the frames have reached the model's.
  Status finish_model() {
    if (input() == nullptr) return {};
    is_whole_ = seconds_ + period() / 2 >= format_.model.value().last_time;
    if (is_whole_) WB_TRY(read_model(INFINITY));
    if (!is_whole_) input()->cut_other_packets(seconds_ + period() + info_.start_seconds);
    for (media::Take take : input()->info().takes) {
      take.start *= clock_factor_;
      take.end *= clock_factor_;
      info_.takes.push_back(std::move(take));
    }
    return {};
  }

  std::shared_ptr<FrameFeed> feed_;
  const FeedFormat& format_;
  media::InputInfo info_;
  std::shared_ptr<const media::Labels> labels_;
  int clock_factor_ = 1;  // The clock is so many times finer than the model's.
  size_t frames_ = 0;
  double seconds_ = 0;  // The latest frame has this time.
  double model_seconds_ = -INFINITY;
  bool is_whole_ = false;
};

}  // namespace

bool FrameFeed::wait_for_room(std::chrono::milliseconds max_wait) {
  constexpr size_t kMaxWaiting = 4;
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, max_wait,
                           [&] { return frames_.size() < kMaxWaiting || has_ended_; });
}

bool FrameFeed::give(const Image& image, std::shared_ptr<const void> owner,
                     std::optional<double> seconds) {
  const int format = format_.pixel_format;
  media::VideoFrame given{.frame = media::frame_without_samples(format, image.size),
                          .image = image,
                          .copy_owner = std::move(owner)};
  // No kernel reads grey, so it goes the way that FFmpeg's own grey frames do.
  if (!media::layout_of(format)) {
    given.frame = media::frame_over(image, format);
    given.image.reset();
  }
  const SourceFrame frame = SourceFrame::of(std::move(given));
  const std::lock_guard lock(mutex_);
  if (has_ended_) return false;
  frames_.push_back({frame, seconds});
  changed_.notify_all();
  return true;
}

void FrameFeed::end() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

std::optional<FedFrame> FrameFeed::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !frames_.empty() || has_ended_; });
  if (frames_.empty()) return std::nullopt;
  FedFrame frame = std::move(frames_.front());
  frames_.pop_front();
  changed_.notify_all();
  return frame;
}

Result<std::unique_ptr<FrameSource>> open_feed(const SourceRequest& request, Notify on_damage) {
  const std::optional<FeedModel>& model = request.feed->format().model;
  if (!model || !model->source) return std::make_unique<FedVideo>(request.feed, nullptr);
  const std::string& path = model->source->path;
  media::InputHints hints = model->source->hints;
  hints.copies_tracks = request.hints.copies_tracks;
  auto input = WB_TRY(about(path, media::Input::open(path, std::move(on_damage), hints)));
  return std::make_unique<FedVideo>(request.feed, std::move(input));
}

}  // namespace wavebrook
