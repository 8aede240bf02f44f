#include "codec/preview/clip.h"

namespace wavebrook::preview {

Result<std::unique_ptr<Clip>> Clip::open(const SourceRequest& request, Notify notify,
                                         std::function<void(int64_t)> on_indexed) {
  if (std::error_code ignored;
      request.path == "-" || std::filesystem::is_other(request.path, ignored)) {
    return failure("{}: a pipe cannot be viewed, as it can be read only once", request.path);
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

Result<std::optional<Shot>> Clip::shot(int64_t number, const Filters& filters) {
  const int64_t own = number / filters.rate_factor();
  Shot shot{.number = number, .is_second_field = number % filters.rate_factor() != 0};
  if (filters.deinterlacing && own > 0) shot.previous = WB_TRY(frame(own - 1));
  shot.frame = WB_TRY(frame(own));
  if (!shot.frame) return std::nullopt;
  if (filters.deinterlacing) shot.next = WB_TRY(frame(own + 1));
  return shot;
}

Result<std::shared_ptr<const SourceFrame>> Clip::frame(int64_t number) {
  constexpr size_t kMostRecent = 4;
  for (const auto& known : recent_) {
    if (known->number == number) return known;
  }
  static const media::FrameIndex kNoIndex;
  if (!WB_TRY(source_->seek(is_indexed_ ? index_ : kNoIndex, number))) return nullptr;
  if (recent_.size() == kMostRecent) recent_.pop_front();
  recent_.push_back(WB_TRY(source_->read()));
  source_->take_other_packets();
  return recent_.back();
}

}  // namespace wavebrook::preview
