#include "codec/pipeline/frame_feed.h"

#include "codec/media/pixel_format.h"

namespace wavebrook {
namespace {

class FedVideo final : public FrameSource {
 public:
  explicit FedVideo(std::shared_ptr<FrameFeed> feed) : feed_(std::move(feed)) {}

  const media::InputInfo& info() const override { return feed_->info(); }
  Result<std::optional<SourceFrame>> next(int64_t /*wanted*/) override { return feed_->take(); }
  void interrupt() override { feed_->end(); }

 private:
  std::shared_ptr<FrameFeed> feed_;
};

}  // namespace

bool FrameFeed::wait_for_room(std::chrono::milliseconds max_wait) {
  constexpr size_t kMaxWaiting = 4;
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, max_wait,
                           [&] { return frames_.size() < kMaxWaiting || has_ended_; });
}

bool FrameFeed::give(const Image& image, std::shared_ptr<const void> owner) {
  const auto frame = std::make_shared<const media::VideoFrame>(
      media::VideoFrame{.frame = media::frame_without_samples(format_, image.size),
                        .image = image,
                        .copy_owner = std::move(owner)});
  const std::lock_guard lock(mutex_);
  if (has_ended_) return false;
  frames_.push_back({frame});
  changed_.notify_all();
  return true;
}

void FrameFeed::end() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  changed_.notify_all();
}

std::optional<SourceFrame> FrameFeed::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !frames_.empty() || has_ended_; });
  if (frames_.empty()) return std::nullopt;
  SourceFrame frame = std::move(frames_.front());
  frames_.pop_front();
  changed_.notify_all();
  return frame;
}

std::unique_ptr<FrameSource> open_feed(std::shared_ptr<FrameFeed> feed) {
  return std::make_unique<FedVideo>(std::move(feed));
}

}  // namespace wavebrook
