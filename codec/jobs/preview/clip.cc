#include "codec/jobs/preview/clip.h"

namespace wavebrook::preview {

Result<std::unique_ptr<Clip>> Clip::open(const SourceRequest& request, Notify notify,
                                         std::function<void()> on_indexed) {
  if (media::is_pipe(request.path)) {
    return failure(
        "{}: a pipe can be read only once, so name it on the command line to watch it live",
        request.path);
  }
  auto clip = std::make_unique<Clip>();
  clip->source_ = WB_TRY(Source::open(request, std::move(notify)));
  clip->frame_rate_ = clip->source_->track().labels.video.frame_rate.value();
  clip->tick_ = clip->source_->track().time_base.value();
  clip->indexer_ = std::jthread(
      [self = clip.get(), on_indexed = std::move(on_indexed)](const std::stop_token& stop) {
        auto index = without_exceptions([&] {
          return self->source_->index([&](int64_t /*frames*/) { return !stop.stop_requested(); });
        });
        if (index.ok()) self->index_ = std::move(index).value();
        self->is_indexed_ = true;
        if (!stop.stop_requested()) on_indexed();
      });
  return clip;
}

double Clip::seconds_at(double frame) const {
  const std::span<const int64_t> stamps = times();
  if (stamps.empty()) return frame / frame_rate_;
  const size_t whole = std::min(static_cast<size_t>(frame), stamps.size() - 1);
  return seconds_of(stamps[whole]) + (frame - static_cast<double>(whole)) / frame_rate_;
}

double Clip::frame_at(double seconds) const {
  const std::span<const int64_t> stamps = times();
  if (stamps.empty()) return seconds * frame_rate_;
  const auto after = std::partition_point(
      stamps.begin() + 1, stamps.end(), [&](int64_t time) { return seconds_of(time) <= seconds; });
  const double start = seconds_of(after[-1]);
  const double length = after == stamps.end() ? 1 / frame_rate_ : seconds_of(*after) - start;
  // A frame that stays for long is still one frame, until just before the next.
  const double share = length * frame_rate_ < 2
                           ? (seconds - start) / length
                           : std::max(1 - (start + length - seconds) * frame_rate_, 0.0);
  return static_cast<double>(after - 1 - stamps.begin()) + share;
}

Result<std::shared_ptr<const SourceFrame>> Clip::indexed_frame(int64_t number) {
  std::shared_ptr<const SourceFrame> counted = WB_TRY(frame(number));
  const std::span<const int64_t> stamps = times();
  for (const auto& known : recent_) {
    if (number < std::ssize(stamps) && known->pts == stamps[number]) return known;
  }
  return counted;
}

Result<std::shared_ptr<const SourceFrame>> Clip::frame(int64_t number) {
  for (const auto& known : recent_) {
    if (known->number == number) return known;
  }
  static const media::FrameIndex kNoIndex;
  if (!WB_TRY(source_->seek(is_indexed_ ? index_ : kNoIndex, number))) return nullptr;
  while (recent_.size() >= max_recent_) recent_.pop_front();
  recent_.push_back(WB_TRY(source_->read()));
  source_->take_other_packets();
  return recent_.back();
}

}  // namespace wavebrook::preview
