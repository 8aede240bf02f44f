#include "kernels/runtime/picture.h"

#include "kernels/runtime/plane.h"

namespace wavebrook {

Status check_picture_size(int64_t width, int64_t height) {
  if (width < 1 || height < 1) return failure("a picture of {}x{} is empty", width, height);
  if (width > kMaxPictureSide || height > kMaxPictureSide || width * height > kMaxPicturePixels) {
    return beyond_limit("a picture of {}x{} is beyond the limit of {} a side and 2^27 pixels",
                        width, height, kMaxPictureSide);
  }
  return {};
}

std::string_view name_of(Chroma chroma) {
  constexpr std::string_view kNames[] = {"4:4:4", "4:2:2", "4:2:0"};
  return kNames[static_cast<int>(chroma)];
}

std::string_view component_name(int component) {
  constexpr std::string_view kNames[] = {"Y", "Cb", "Cr"};
  return kNames[component];
}

std::string describe(const PictureFormat& format) {
  return fmt::format("{}x{} {} {}-bit", format.size.width, format.size.height,
                     name_of(format.chroma), format.bit_depth);
}

PictureView PictureView::field(int parity) const {
  PictureView result = *this;
  result.format.size.height /= 2;
  for (int c = 0; c < kComponents; ++c) {
    result.planes[c] += parity * strides[c];
    result.strides[c] *= 2;
  }
  return result;
}

Status Picture::reshape(Stream& stream, const PictureFormat& format, Memory memory) {
  if (storage_.data() != nullptr && view_.format == format && view_.memory == memory) return {};

  PictureView view{.format = format, .memory = memory};
  size_t offsets[kComponents + 1] = {};
  for (int c = 0; c < kComponents; ++c) {
    const Size size = format.plane_size(c);
    view.strides[c] = round_up(size.width * format.sample_bytes(), kRowAlignment);
    offsets[c + 1] = offsets[c] + view.strides[c] * size.height;
  }
  storage_ = WB_TRY(stream.allocate(offsets[kComponents], memory));
  for (int c = 0; c < kComponents; ++c) view.planes[c] = storage_.data() + offsets[c];
  view_ = view;
  return {};
}

Status Picture::assign(Stream& stream, const PictureView& picture, Memory memory) {
  WB_TRY(reshape(stream, picture.format, memory));
  copy_picture(stream, picture, view_);
  return {};
}

Result<PictureView> Picture::fetch(Stream& stream, const PictureView& picture) {
  const bool is_remote = stream.is_remote(picture.memory, Memory::kHost);
  if (is_remote) WB_TRY(assign(stream, picture, Memory::kHost));
  WB_TRY(stream.wait());
  return is_remote ? view_ : picture;
}

static bool is_gapless(const PictureView& picture) {
  for (int c = 0; c < kComponents; ++c) {
    const AnyPlane plane = plane_of(picture, c);
    if (plane.stride != plane.row_bytes() ||
        (c < 2 && picture.planes[c + 1] != plane.data + plane.bytes()))
      return false;
  }
  return true;
}

void copy_picture(Stream& stream, const PictureView& from, const PictureView& to) {
  // One transfer keeps a bus busier than three.
  if (is_gapless(from) && is_gapless(to))
    return stream.copy(to.planes[0], from.planes[0], from.format.bytes());
  for (int c = 0; c < kComponents; ++c) copy_plane(stream, plane_of(from, c), plane_of(to, c));
}

void copy_on_host(const PictureView& from, const PictureView& to) {
  for (int c = 0; c < kComponents; ++c)
    plane_copy(plane_of(from, c), plane_of(to, c)).run_on_host();
}

std::optional<std::string> first_difference(const PictureView& actual,
                                            const PictureView& expected) {
  for (int c = 0; c < kComponents; ++c) {
    if (const auto where = first_difference(plane_of(actual, c), plane_of(expected, c))) {
      return fmt::format("plane {}, {}", component_name(c), *where);
    }
  }
  return std::nullopt;
}

}  // namespace wavebrook
