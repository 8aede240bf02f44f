#include "codec/pipeline/loader.h"

namespace wavebrook {

Result<Frame> Loader::load(const std::shared_ptr<const SourceFrame>& source, bool is_checker) {
  const CodedVideoFrame* coded = source->coded();
  Frame frame = WB_TRY(coded != nullptr ? load_coded(is_checker ? coded->by_checker : coded->frame)
                                        : load_host(*source->decoded(), source));
  frame.number = source->number;
  frame.pts = source->pts;
  frame.scan = source->scan();
  return frame;
}

Result<Frame> Loader::load_coded(const Frame& decoded) {
  if (rules_.keeps_own_format || decoded.picture.format == rules_.video.picture) return decoded;
  const Frame on_host = WB_TRY(downloaded_.stage(stream_, decoded, Memory::kHost));
  WB_TRY(on_host.wait());
  return load_host(*media::frame_over(on_host.picture), on_host.owner);
}

Result<Frame> Loader::load_host(const AVFrame& frame, std::shared_ptr<const void> owner) {
  const PictureFormat& format = rules_.video.picture;
  const std::optional<PictureView> view = media::view_of(frame);
  const bool is_ready = view && view->format == format;
  if (is_ready && !stream_.has_own_memory())
    return Frame{.picture = *view, .owner = std::move(owner)};
  // A GPU reads pinned memory several times as fast as FFmpeg's, and without holding up the host.
  const Frame pinned = WB_TRY(converted_.take(stream_, format, Memory::kHost));
  if (is_ready) {
    copy_on_host(*view, pinned.picture);
  } else {
    const ColourMatrix matrix =
        media::traits_of(frame).is_rgb ? rules_.video.colour.matrix : ColourMatrix::kBt709;
    WB_TRY(converter_.convert(frame, *media::frame_over(pinned.picture, matrix)));
  }
  return uploaded_.stage(stream_, pinned, Memory::kDevice);
}

}  // namespace wavebrook
