#include "kernels/convert/image.h"

#include <algorithm>

namespace wavebrook {

Image Image::of(const PictureView& picture, bool is_rgb) {
  const PictureFormat& format = picture.format;
  Image image{PixelLayout::planar(format.chroma, format.bit_depth, is_rgb), format.size,
              picture.memory};
  std::copy_n(picture.planes, kComponents, image.planes);
  std::copy_n(picture.strides, kComponents, image.strides);
  return image;
}

Image Image::packed_at(uint8_t* data, const PixelLayout& layout, Size size, Memory memory) {
  constexpr int kV210RowAlignment = 128;
  Image image{layout, size, memory};
  for (int64_t plane = 0, offset = 0; plane < kMaxPlanes; ++plane) {
    const Size bytes = image.plane_bytes(static_cast<int>(plane));
    image.planes[plane] = data == nullptr ? nullptr : data + offset;
    image.strides[plane] = round_up(bytes.width, layout.is_v210 ? kV210RowAlignment : 1);
    offset += image.strides[plane] * bytes.height;
  }
  return image;
}

Size Image::plane_bytes(int plane) const {
  if (layout.is_v210)
    return plane == 0 ? Size{divide_up(size.width, kV210Pixels) * kV210GroupBytes, size.height}
                      : Size();
  if (layout.has_alpha() && layout.alpha.plane == plane)
    return {size.width * layout.alpha.step, size.height};
  Size bytes;
  for (int c = 0; c < kComponents; ++c) {
    Size samples = format().plane_size(c);
    if (layout.is_411 && c > 0) samples.width = divide_up(samples.width, 2);
    if (layout.places[c].plane == plane)
      bytes = {std::max(bytes.width, samples.width * layout.places[c].step), samples.height};
  }
  return bytes;
}

int64_t Image::bytes() const {
  int64_t total = 0;
  for (int plane = 0; plane < kMaxPlanes; ++plane)
    total += strides[plane] * plane_bytes(plane).height;
  return total;
}

PictureView Image::as_picture() const {
  PictureView picture{format(), memory};
  std::copy_n(planes, kComponents, picture.planes);
  std::copy_n(strides, kComponents, picture.strides);
  return picture;
}

bool Image::has_aligned_rows() const {
  constexpr int kPackBytes = 16;
  uintptr_t row_starts = 0;
  for (int c = 0; c < kComponents; ++c)
    row_starts |= reinterpret_cast<uintptr_t>(planes[c]) | strides[c];
  return is_picture() && row_starts % kPackBytes == 0;
}

Image Image::with_alpha(const AnyPlane& alpha) const {
  Image image = *this;
  image.layout.alpha = {kAlphaPlane, 0, layout.sample_bytes()};
  image.planes[kAlphaPlane] = alpha.data;
  image.strides[kAlphaPlane] = alpha.stride;
  return image;
}

Image Image::without_alpha() const {
  Image image = *this;
  image.layout.alpha = {};
  return image;
}

void copy_image(Stream& stream, const Image& from, const Image& to) {
  if (from.layout.is_planar()) return copy_picture(stream, from.as_picture(), to.as_picture());
  for (int plane = 0; plane < kMaxPlanes; ++plane) {
    const Size bytes = from.plane_bytes(plane);
    if (bytes.area() == 0) continue;
    stream.copy({to.planes[plane], static_cast<size_t>(to.strides[plane]), from.planes[plane],
                 static_cast<size_t>(from.strides[plane]), static_cast<size_t>(bytes.width),
                 static_cast<size_t>(bytes.height)});
  }
}

std::optional<std::string> first_difference(const Image& actual, const Image& expected) {
  if (actual.layout.is_planar())
    return first_difference(actual.as_picture(), expected.as_picture());
  for (int plane = 0; plane < kMaxPlanes; ++plane) {
    const auto bytes_of = [&](const Image& image) {
      return AnyPlane{{image.plane_bytes(plane), 8}, image.planes[plane], image.strides[plane]};
    };
    if (const auto where = first_difference(bytes_of(actual), bytes_of(expected)))
      return fmt::format("the bytes of plane {}, {}", plane, *where);
  }
  return std::nullopt;
}

}  // namespace wavebrook
