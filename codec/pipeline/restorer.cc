#include "codec/pipeline/restorer.h"

namespace wavebrook {

Result<std::shared_ptr<const AVFrame>> Restorer::restore(const Frame& frame,
                                                         const SourceLayout& layout,
                                                         bool has_fields) {
  const PictureView& planes = frame.on(stream_);
  const size_t bytes = media::gapless_bytes(layout, planes.format.size);
  const std::shared_ptr<Buffer> buffer = pool_.take();
  if (buffer->size() != bytes + kRowAlignment)
    *buffer = WB_TRY(stream_.allocate(bytes + kRowAlignment, Memory::kHost));
  media::AvFrame restored =
      media::gapless_frame(layout, planes.format.size, {buffer->data(), bytes}, buffer);

  const std::optional<Image> image = media::image_of(*restored);
  if (image) {
    WB_TRY(converter_.convert(Image::of(planes), *image, reversible_conversion(has_fields)));
    WB_TRY(stream_.wait());
  } else {
    media::narrow(WB_TRY(on_host_.fetch(stream_, planes)), *restored, has_fields);
  }
  // The kernels set the unused bits, and the host leaves them clear.
  if (layout.sets_unused_bits != image.has_value())
    media::set_unused_bits(*restored, layout.sets_unused_bits);
  return std::shared_ptr<const AVFrame>(std::move(restored));
}

}  // namespace wavebrook
