#include "codec/jobs/preview/clip.h"

namespace wavebrook::preview {

Result<std::unique_ptr<Clip>> Clip::open(const SourceRequest& request, Notify notify,
                                         std::function<void(int64_t)> on_indexed) {
  if (media::is_pipe(request.path)) {
    return failure(
        "{}: a pipe can be read only once, so name it on the command line to watch it live",
        request.path);
  }
  auto clip = std::make_unique<Clip>();
  clip->source_ = WB_TRY(Source::open(request, std::move(notify)));
  clip->indexer_ = std::jthread(
      [self = clip.get(), on_indexed = std::move(on_indexed)](const std::stop_token& stop) {
        auto index = without_exceptions([&] {
          return self->source_->index([&](int64_t /*frames*/) { return !stop.stop_requested(); });
        });
        if (index.ok()) self->index_ = std::move(index).value();
        self->is_indexed_ = true;
        if (!stop.stop_requested()) on_indexed(std::max<int64_t>(self->index_.frames, 1));
      });
  return clip;
}

Result<std::shared_ptr<const SourceFrame>> Clip::frame(int64_t number) {
  for (const auto& known : recent_) {
    if (known->number == number) return known;
  }
  static const media::FrameIndex kNoIndex;
  if (!WB_TRY(source_->seek(is_indexed_ ? index_ : kNoIndex, number))) return nullptr;
  while (recent_.size() >= most_recent_) recent_.pop_front();
  recent_.push_back(WB_TRY(source_->read()));
  source_->take_other_packets();
  return recent_.back();
}

}  // namespace wavebrook::preview
