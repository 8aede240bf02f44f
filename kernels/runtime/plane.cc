#include "kernels/runtime/plane.h"

#include <bit>
#include <cstring>

namespace wavebrook {

static_assert(std::endian::native == std::endian::little);

uint64_t AnyPlane::sample(int x, int y) const {
  if (bit_depth <= 8) return as<uint8_t>().row(y)[x];
  if (bit_depth <= 16) return as<uint16_t>().row(y)[x];
  return bit_depth <= 32 ? as<uint32_t>().row(y)[x] : as<uint64_t>().row(y)[x];
}

void AnyPlane::set_sample(int x, int y, uint64_t value) const {
  std::memcpy(data + y * stride + int64_t{x} * sample_bytes(), &value, sample_bytes());
}

AnyPlane plane_of(const PictureView& picture, int component) {
  return {{picture.format.plane_size(component), picture.format.bit_depth},
          picture.planes[component],
          picture.strides[component]};
}

AnyPlane field_of(AnyPlane plane, int parity) {
  plane.size.height = (plane.size.height + 1 - parity) / 2;
  if (plane.size.height > 0) plane.data += parity * plane.stride;
  plane.stride *= 2;
  return plane;
}

Result<Plane> Plane::create(Stream& stream, const PlaneFormat& format, Memory memory) {
  const int64_t stride = round_up(format.row_bytes(), kRowAlignment);
  Plane plane;
  plane.storage_ = WB_TRY(stream.allocate(stride * format.size.height, memory));
  plane.view_ = {format, plane.storage_.data(), stride};
  return plane;
}

Result<Plane> Plane::copy_of(Stream& stream, const AnyPlane& plane, Memory memory) {
  Plane copy = WB_TRY(create(stream, plane, memory));
  copy_plane(stream, plane, copy.view());
  return copy;
}

Status Plane::reshape(Stream& stream, const PlaneFormat& format, Memory memory) {
  if (storage_.data() != nullptr && format == static_cast<const PlaneFormat&>(view_)) return {};
  *this = WB_TRY(create(stream, format, memory));
  return {};
}

RowCopy plane_copy(const AnyPlane& from, const AnyPlane& to) {
  // A single row may be longer than any stride that a GPU's copy engine takes.
  const bool is_one_row = from.size.height == 1;
  return {.to = to.data,
          .to_stride = static_cast<size_t>(is_one_row ? to.row_bytes() : to.stride),
          .from = from.data,
          .from_stride = static_cast<size_t>(is_one_row ? from.row_bytes() : from.stride),
          .row_bytes = static_cast<size_t>(from.row_bytes()),
          .rows = static_cast<size_t>(from.size.height)};
}

std::optional<std::string> first_difference(const AnyPlane& actual, const AnyPlane& expected) {
  for (int y = 0; y < actual.size.height; ++y) {
    const uint8_t* row = actual.data + y * actual.stride;
    const uint8_t* expected_row = expected.data + y * expected.stride;
    if (std::memcmp(row, expected_row, actual.row_bytes()) == 0) continue;
    const auto byte = std::mismatch(row, row + actual.row_bytes(), expected_row).first - row;
    const auto x = static_cast<int>(byte / actual.sample_bytes());
    return fmt::format("x {}, y {}: {} instead of {}", x, y, actual.sample(x, y),
                       expected.sample(x, y));
  }
  return std::nullopt;
}

}  // namespace wavebrook
