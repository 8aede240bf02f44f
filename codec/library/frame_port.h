// Moves frames between a caller's memory, in any layout, and the planes on a stream's device.
#pragma once

#include "codec/core/colour_choice.h"
#include "codec/core/frame.h"
#include "codec/core/layouts.h"

namespace wavebrook::library {

// An outgoing frame waits in device memory for the caller.
struct OutgoingFrame {
  Frame frame;
  VideoFormat video;
};

class FramePort {
 public:
  explicit FramePort(Stream& stream) : stream_(stream), converter_(stream) {}

  // Queues the work on an image that stands for the video `given`. The result is pooled.
  Result<Frame> take_in(const Image& image, const VideoFormat& given, const VideoFormat& wanted);
  // Queues the work. The image must have the frame's size.
  Status give_out(const OutgoingFrame& outgoing, const Image& image);

 private:
  Stream& stream_;
  Converter converter_;
  FramePool pool_;
};

// Says whether take_in() would only copy the image.
bool needs_no_conversion(const Image& image, const VideoFormat& given, const VideoFormat& wanted);
Status check_size(const Image& image, Size size);

}  // namespace wavebrook::library
