// A chain of filters as another program drives it.
#pragma once

#include "codec/filters/chain.h"
#include "codec/library/frame_source.h"

namespace wavebrook::library {

class FrameFilter final : public FrameSource {
 public:
  // The filters must have passed their check for this video.
  FrameFilter(std::unique_ptr<Stream> stream, const VideoFormat& video, Filters filters);

  const VideoFormat& input_format() const { return input_; }
  const VideoFormat& output_format() const { return output_; }
  // Lines are only ever added, and keep their places in memory.
  const std::deque<std::string>& notes() const { return notes_; }

  // Says whether it took the frame. If not, frames must be taken first. Without waiting, the image
  // is free again once the stream has done what it has been given so far.
  Result<bool> add(const Image& image, int64_t timestamp, Wait wait);
  Status flush() override;

 private:
  void start_anew() override;
  Status push(const std::optional<Frame>& frame);
  Notify notifier();

  Filters filters_;
  std::deque<std::string> notes_;
  VideoFormat input_, output_;
  std::unique_ptr<FilterChain> chain_;
  int64_t frames_ = 0;
  std::deque<int64_t> timestamps_;  // Of the latest frames. The chain itself only counts them.
};

}  // namespace wavebrook::library
