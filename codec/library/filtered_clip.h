// Gives the frames of a filtered clip by number, and asks another program for those that they need.
#pragma once

#include "codec/filters/chain.h"
#include "codec/library/frame_port.h"

namespace wavebrook::library {

class FilteredClip : Immovable {
 public:
  // The image need last only until the next call.
  using ImageAt = std::function<Result<Image>(int64_t number)>;

  FilteredClip(std::unique_ptr<Stream> stream, const VideoFormat& video, int64_t frames)
      : stream_(std::move(stream)), input_(video), input_frames_(frames) {}

  // Call it once, before the rest. It may read any of the frames.
  Status settle(const Filters& filters, const ImageAt& image_at);

  Stream& stream() const { return *stream_; }
  const NoteList& notes() const { return notes_; }
  const VideoFormat& input_format() const { return input_; }
  const VideoFormat& output_format() const { return output_; }
  int64_t frames() const { return frames_; }
  Status check_number(int64_t number) const;
  // Any thread may call these two. fill() reads no frames but those.
  FrameRange inputs_for(int64_t number) const;
  int64_t input_during(int64_t number) const;
  Status fill(int64_t number, const Image& image, const ImageAt& image_at);

 private:
  Result<Frame> load(int64_t number, const ImageAt& image_at);
  Result<Findings> survey(Questions questions, const ImageAt& image_at);
  Status run_to(int64_t number, const ImageAt& image_at);

  std::unique_ptr<Stream> stream_;
  FramePort port_{*stream_};
  NoteList notes_;
  VideoFormat input_, output_;
  int64_t input_frames_, frames_ = 0;
  Filters filters_;

  std::optional<FilterChain> chain_;
  int64_t first_output_ = 0, next_input_ = 0;  // The chain runs on from where it was started.
  std::deque<Frame> recent_;
};

}  // namespace wavebrook::library
