#include "codec/core/frame.h"

namespace wavebrook {

const PictureView& Frame::on(Stream& stream) const {
  if (ready) stream.follow(*ready);
  if (owner) stream.hold(owner);
  if (alpha) stream.hold(alpha);
  return picture;
}

Image Frame::image_on(Stream& stream) const {
  const Image image = Image::of(on(stream));
  return alpha ? image.with_alpha(plane_of(alpha->picture, 0)) : image;
}

Status Frame::mark_ready(Stream& stream) {
  ready = WB_TRY(stream.mark());
  return {};
}

Result<Frame> FramePool::take(Stream& stream, const PictureFormat& format, Memory memory,
                              const Frame& like) {
  const std::shared_ptr<Picture> picture = pictures_.take();
  WB_TRY(picture->reshape(stream, format, memory));
  stream.hold(picture);
  return Frame{picture->view(), like.number, like.pts, like.scan, picture, nullptr, true};
}

Result<Frame> FramePool::copy(Stream& stream, const Frame& frame, Memory memory) {
  Frame copy = WB_TRY(take(stream, frame.picture.format, memory, frame));
  copy_picture(stream, frame.on(stream), copy.picture);
  WB_TRY(copy.mark_ready(stream));
  return copy;
}

}  // namespace wavebrook
