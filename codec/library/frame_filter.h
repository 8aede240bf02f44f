// Lets another program drive a chain of filters.
#pragma once

#include "codec/filters/chain.h"
#include "codec/library/frame_outlet.h"

namespace wavebrook::library {

class FrameFilter final : public FrameOutlet {
 public:
  // The filters must have passed their check for this video.
  FrameFilter(std::unique_ptr<Stream> stream, const VideoFormat& video, Filters filters);

  const VideoFormat& input_format() const { return input_; }
  NoteList& notes() const { return notes_; }

  // Says whether it took the frame. If not, frames must be taken first. Without waiting, the image
  // is free again once the stream has done what it has been given so far.
  Result<bool> add(const Image& image, int64_t timestamp, Wait wait);
  Status flush() override;
  std::optional<OutgoingFrame> next() const override;

 private:
  void start_anew() override;
  Status drop_next() override;
  Status settle_filters();
  Status push(const std::optional<Frame>& frame);
  int64_t timestamp_at(int64_t ticks);

  Filters filters_;
  mutable NoteList notes_;
  VideoFormat input_, output_;
  int clock_factor_ = 1;
  std::vector<Frame> held_;  // There is no chain until enough frames are there to judge the video.
  FramePool pool_;
  std::unique_ptr<FilterChain> chain_;
  std::deque<Frame> filtered_;
  int64_t frames_ = 0;
  std::deque<int64_t> timestamps_;  // The chain only counts frames, so the latest times wait here.
};

}  // namespace wavebrook::library
