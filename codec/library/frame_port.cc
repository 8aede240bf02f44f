#include "codec/library/frame_port.h"

namespace wavebrook::library {

Result<Frame> FramePort::take_in(const Image& image, const VideoFormat& given,
                                 const VideoFormat& wanted) {
  WB_TRY(check_size(image, wanted.picture.size));
  Frame frame = WB_TRY(pool_.take(stream_, wanted.picture, Memory::kDevice));
  WB_TRY(converter_.convert(image, Image::of(frame.picture),
                            conversion_between(video_in(image.layout, given), wanted)));
  WB_TRY(frame.mark_ready(stream_));
  return frame;
}

Status FramePort::give_out(const OutgoingFrame& outgoing, const Image& image) {
  WB_TRY(check_size(image, outgoing.frame.picture.format.size));
  WB_TRY(converter_.convert(
      Image::of(outgoing.frame.on(stream_)), image,
      conversion_between(outgoing.video, video_for(image.layout, outgoing.video))));
  // Once this has passed, the frame goes back to its pool.
  return stream_.mark().status();
}

bool needs_no_conversion(const Image& image, const VideoFormat& given, const VideoFormat& wanted) {
  const Conversion how = conversion_between(video_in(image.layout, given), wanted);
  return image.is_picture() && image.format() == wanted.picture && how.keeps_colours();
}

Status check_size(const Image& image, Size size) {
  if (image.size == size) return {};
  return bad_usage("the frame is {}x{}, but the video is {}x{}", image.size.width,
                   image.size.height, size.width, size.height);
}

}  // namespace wavebrook::library
