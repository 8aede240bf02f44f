// A program hands frames to a job through a feed, in place of a file. Only one thread may give.
#pragma once

#include "codec/pipeline/frame_source.h"

namespace wavebrook {

// A model is a video that the frames were read from. They get its labels, times and other tracks.
struct FeedModel {
  std::optional<SourceRequest> source;  // A pipe cannot be read again for its tracks.
  media::Labels labels;                 // RGB is labelled as the Y'CbCr that it will become.
  int clock_factor = 1;                 // The times need a clock so many times finer than its own.
  std::vector<double> times;            // Frames beyond these go on at the frame rate.
  double last_time = 0;
};

struct FeedFormat {
  int pixel_format = 0;  // This is an AVPixelFormat.
  Rational frame_rate;
  bool has_own_times = false;  // If so, frames may come with any times.
  std::optional<FeedModel> model;
};

struct FedFrame {
  SourceFrame frame;
  std::optional<double> seconds;
};

class FrameFeed {
 public:
  explicit FrameFeed(FeedFormat format) : format_(std::move(format)) {}

  const FeedFormat& format() const { return format_; }
  // Says whether there is room. Once the feed has ended there is always room.
  bool wait_for_room(std::chrono::milliseconds max_wait);
  // The samples are complete, in host or device memory, and grey is in the former. Says whether the
  // feed is still open.
  bool give(const Image& image, std::shared_ptr<const void> owner, std::optional<double> seconds);
  // Any thread may end the feed. The frames that wait are still taken.
  void end();
  // Waits for a frame or the end.
  std::optional<FedFrame> take();

 private:
  FeedFormat format_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<FedFrame> frames_;
  bool has_ended_ = false;
};

}  // namespace wavebrook
