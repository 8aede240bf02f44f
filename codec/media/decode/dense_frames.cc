#include "codec/media/decode/dense_frames.h"

#include "kernels/convert/convert.h"

namespace wavebrook::media {
namespace {

bool can_be_dense(const PictureFormat& format) {
  return format.chroma == Chroma::k420 && format.bit_depth == 10 && format.size.width % 4 == 0 &&
         format.size.height % 2 == 0;
}

// v210 packs 4:2:2. The even rows with all the chroma are that, and so are the odd rows once each
// is cut into a half and two quarters. Visits both parts, and returns their bytes as v210.
template <class Visit>
int64_t for_each_part(const PictureView& picture, uint8_t* dense, Visit visit) {
  const auto [width, height] = picture.format.size;
  PictureView even = picture;
  even.format = {{width, height / 2}, Chroma::k422, 10};
  even.strides[0] *= 2;
  PictureView odd = even;
  odd.format.size.width /= 2;
  const int starts[kComponents] = {0, width / 2, width / 4 * 3};
  for (int c = 0; c < kComponents && dense != nullptr; ++c) {
    odd.planes[c] = picture.planes[0] + picture.strides[0] + starts[c] * sizeof(uint16_t);
    odd.strides[c] = even.strides[0];
  }
  int64_t bytes = 0;
  for (const PictureView& part : {even, odd}) {
    const Image packed = Image::packed_at(dense != nullptr ? dense + bytes : nullptr,
                                          PixelLayout::v210(), part.format.size, Memory::kDevice);
    visit(part, packed);
    bytes += packed.bytes();
  }
  return bytes;
}

}  // namespace

int64_t DenseFrames::bytes_for(const PictureFormat& format) {
  if (!can_be_dense(format)) return format.bytes();
  return for_each_part({format}, nullptr, [](const PictureView&, const Image&) {});
}

Status DenseFrames::pack(Stream& stream, VideoFrame& frame) {
  const PictureFormat format = frame.on_device.picture.format;
  if (!frame.is_on_device() || !can_be_dense(format)) return {};
  frame.dense = buffers_.take();
  const size_t bytes = bytes_for(format);
  if (frame.dense->size() < bytes) *frame.dense = WB_TRY(stream.allocate(bytes, Memory::kDevice));
  for_each_part(
      frame.on_device.on(stream), frame.dense->data(),
      [&](const PictureView& part, const Image& packed) { pack_image(stream, part, packed); });
  frame.on_device = {.picture = {format}};
  return {};
}

Status DenseFrames::unpack(Stream& stream, VideoFrame& frame, FramePool& pool) {
  if (!frame.dense) return {};
  frame.on_device = WB_TRY(pool.take(stream, frame.on_device.picture.format, Memory::kDevice));
  for_each_part(
      frame.on_device.picture, frame.dense->data(),
      [&](const PictureView& part, const Image& packed) { unpack_image(stream, packed, part); });
  stream.hold(frame.dense);
  frame.dense.reset();
  return frame.on_device.mark_ready(stream);
}

}  // namespace wavebrook::media
