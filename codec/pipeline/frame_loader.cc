#include "codec/pipeline/frame_loader.h"

namespace wavebrook {

Result<PictureView> FrameLoader::load(const SourceFrame& frame) {
  if (const auto* decoded = std::get_if<media::Frame>(&frame.content)) return load(**decoded);
  if (const auto* decoded = std::get_if<dirac::Frame>(&frame.content))
    return load(*decoded->samples);
  return load(std::get<vc2::CodedFrame>(frame.content));
}

Result<PictureView> FrameLoader::load(const vc2::CodedFrame& frame) {
  const PictureView decoded = WB_TRY(decoder_.decode(frame));
  if (rules_.keeps_own_format || decoded.format == rules_.video.picture) return decoded;
  return load(*media::frame_over(WB_TRY(downloaded_.fetch(stream_, decoded))));
}

Result<PictureView> FrameLoader::load(const dirac::Samples& samples) {
  const bool is_checking =
      stream_.backend() == Backend::kReference && samples.by_reference.view().planes[0] != nullptr;
  const PictureView& decoded = (is_checking ? samples.by_reference : samples.decoded).view();
  if (!rules_.keeps_own_format && decoded.format != rules_.video.picture)
    return load(*media::frame_over(decoded));
  return uploaded_.stage(stream_, decoded, Memory::kDevice);
}

Result<PictureView> FrameLoader::load(const AVFrame& frame) {
  const PictureFormat& format = rules_.video.picture;
  const std::optional<PictureView> view = media::view_of(frame);
  const bool is_ready = view && view->format == format;
  if (is_ready && !stream_.is_remote(Memory::kHost, Memory::kDevice)) return *view;
  // A GPU reads pinned memory several times as fast as FFmpeg's, and without holding up the host.
  WB_TRY(converted_.reshape(stream_, format, Memory::kHost));
  if (is_ready) {
    copy_on_host(*view, converted_.view());
  } else {
    const ColourMatrix matrix =
        media::traits_of(frame).is_rgb ? rules_.video.colour.matrix : ColourMatrix::kBt709;
    WB_TRY(converter_.convert(frame, *media::frame_over(converted_.view(), matrix)));
  }
  return uploaded_.stage(stream_, converted_.view(), Memory::kDevice);
}

}  // namespace wavebrook
