// Frames that a program hands to a job, in place of a file's. One thread gives, and the job takes.
#pragma once

#include "codec/media/decode/video_decoder.h"

namespace wavebrook::media {

class FrameFeed {
 public:
  // What the job opens as bare samples, to have a container for its labels.
  static constexpr const char* kPath = "/dev/null";

  // `format` is an AVPixelFormat.
  explicit FrameFeed(int format) : format_(format) {}

  // Waits up to that long. Once the feed has ended there is always room.
  bool wait_for_room(std::chrono::milliseconds longest);
  // The samples are complete, in host or device memory. Says whether the feed is still open.
  bool give(const Image& image, std::shared_ptr<const void> owner);
  // Any thread may call it. The frames that wait are still taken.
  void end();
  // Waits, and gives nothing at the end.
  std::optional<VideoFrame> take();

 private:
  int format_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<VideoFrame> frames_;
  bool has_ended_ = false;
};

std::unique_ptr<VideoDecoder> open_fed(std::shared_ptr<FrameFeed> feed);

}  // namespace wavebrook::media
