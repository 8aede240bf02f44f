// A program hands frames to a job through a feed, in place of a file. Only one thread may give.
#pragma once

#include "codec/pipeline/frame_source.h"

namespace wavebrook {

class FrameFeed {
 public:
  // `format` is an AVPixelFormat.
  FrameFeed(int format, Rational frame_rate)
      : format_(format), info_(media::InputInfo::of_frames(frame_rate)) {}

  const media::InputInfo& info() const { return info_; }
  // Says whether there is room. Once the feed has ended there is always room.
  bool wait_for_room(std::chrono::milliseconds max_wait);
  // The samples are complete, in host or device memory. Says whether the feed is still open.
  bool give(const Image& image, std::shared_ptr<const void> owner);
  // Any thread may end the feed. The frames that wait are still taken.
  void end();
  // Waits for a frame or the end.
  std::optional<SourceFrame> take();

 private:
  int format_;
  media::InputInfo info_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<SourceFrame> frames_;
  bool has_ended_ = false;
};

}  // namespace wavebrook
