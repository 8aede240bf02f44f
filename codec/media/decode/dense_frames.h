// Frames that wait their turn take most of a card's memory, and so limit how many decoders can
// work. Those of 4:2:0 with 10 bits wait with three samples in 32 bits, which saves a third.
#pragma once

#include "codec/media/decode/video_frame.h"

namespace wavebrook::media {

// Any thread may use DenseFrames, each with a stream of its own.
class DenseFrames {
 public:
  // A frame of this format takes so many bytes while it waits.
  static int64_t bytes_for(const PictureFormat& format);

  // pack() and unpack() queue the work, and leave frames of other formats alone.
  Status pack(Stream& stream, VideoFrame& frame);
  static Status unpack(Stream& stream, VideoFrame& frame, FramePool& pool);

 private:
  Pool<Buffer> buffers_;
};

}  // namespace wavebrook::media
