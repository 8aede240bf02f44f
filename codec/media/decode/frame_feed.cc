#include "codec/media/decode/frame_feed.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

bool FrameFeed::wait_for_room(std::chrono::milliseconds longest) {
  constexpr size_t kMaxWaiting = 4;
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, longest,
                           [&] { return frames_.size() < kMaxWaiting || has_ended_; });
}

bool FrameFeed::give(const Image& image, std::shared_ptr<const void> owner) {
  VideoFrame frame{.frame = make_frame(), .image = image, .copy_owner = std::move(owner)};
  frame.frame->format = format_;
  frame.frame->width = image.size.width;
  frame.frame->height = image.size.height;
  const std::lock_guard lock(mutex_);
  if (has_ended_) return false;
  frames_.push_back(std::move(frame));
  changed_.notify_all();
  return true;
}

void FrameFeed::end() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

std::optional<VideoFrame> FrameFeed::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !frames_.empty() || has_ended_; });
  if (frames_.empty()) return std::nullopt;
  VideoFrame frame = std::move(frames_.front());
  frames_.pop_front();
  changed_.notify_all();
  return frame;
}

std::unique_ptr<VideoDecoder> open_fed(std::shared_ptr<FrameFeed> feed) {
  struct FedVideo final : VideoDecoder {
    Result<std::optional<VideoFrame>> next(int64_t /*wanted*/) override { return from->take(); }
    void flush() override {}

    std::shared_ptr<FrameFeed> from;
  };
  auto video = std::make_unique<FedVideo>();
  video->from = std::move(feed);
  return video;
}

}  // namespace wavebrook::media
