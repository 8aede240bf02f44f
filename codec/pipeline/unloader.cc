#include "codec/pipeline/unloader.h"

namespace wavebrook {

Result<HostImage> Unloader::unload(const Frame& frame) {
  const Image from = Image::of(frame.on(stream_));
  const PixelLayout layout = form_.format_for(from.format()).layout;
  HostImage result{from, frame.number, frame.pts, frame.owner};
  if (layout != from.layout || form_.is_gapless || stream_.is_remote(from.memory, Memory::kHost)) {
    const std::shared_ptr<Buffer> buffer = pool_.take();
    const size_t bytes = Image::packed_at(nullptr, layout, from.size, Memory::kHost).bytes();
    // v210 leaves the ends of its rows as they are, which must be zero.
    if (buffer->size() != bytes + kRowAlignment)
      *buffer = WB_TRY(stream_.allocate(bytes + kRowAlignment, Memory::kHost));
    result.image = Image::packed_at(buffer->data(), layout, from.size, Memory::kHost);
    result.owner = buffer;
    WB_TRY(converter_.convert(from, result.image, form_.how));
  }
  WB_TRY(stream_.wait());
  return result;
}

}  // namespace wavebrook
