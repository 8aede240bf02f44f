#include "tests/support/planes.h"

#include <cstring>

namespace wavebrook::test {
namespace {

constexpr uint8_t kGuard = 0xA5;
constexpr int kGuardRows = 2;

}  // namespace

Plane host_plane(const PlaneFormat& format) {
  return must(Plane::create(reference_stream(), format, Memory::kHost));
}

Plane patchwork_plane(const PlaneFormat& format, Random& random) {
  const bool is_packed = format.bit_depth == 32;
  const Picture picture =
      patchwork({format.size, Chroma::k444, is_packed ? 8 : format.bit_depth}, random);
  return plane_with(format, [is_packed, view = picture.view()](int x, int y) {
    return view.sample(0, x, y) |
           (is_packed ? view.sample(1, x, y) << 8 | view.sample(2, x, y) << 16 : 0);
  });
}

testing::AssertionResult same_planes(const AnyPlane& actual, const AnyPlane& expected) {
  if (actual.size != expected.size) return testing::AssertionFailure() << "the sizes differ";
  const std::optional<std::string> difference = first_difference(actual, expected);
  if (!difference) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual.size.width << "x" << actual.size.height << ", "
                                     << actual.bit_depth << " bits: " << *difference;
}

GuardedPlane::GuardedPlane(Stream& stream, const PlaneFormat& format) : stream_(stream) {
  const int64_t stride = round_up(format.row_bytes() + 1, 16);
  const Bytes guards(stride * (format.size.height + 2 * kGuardRows), kGuard);
  storage_ = must(stream.upload<uint8_t>(guards));
  view_ = {format, storage_.data() + kGuardRows * stride, stride};
}

GuardedPlane::GuardedPlane(Stream& stream, const AnyPlane& contents)
    : GuardedPlane(stream, static_cast<const PlaneFormat&>(contents)) {
  copy_plane(stream, contents, view_);
  must(stream.wait());
}

Plane GuardedPlane::read() const {
  Bytes all = download(stream_, storage_.data(), storage_.size());
  const AnyPlane inner{view_, all.data() + kGuardRows * view_.stride, view_.stride};
  Plane plane = must(Plane::copy_of(reference_stream(), inner, Memory::kHost));
  for (int y = 0; y < inner.size.height; ++y) {
    std::memset(inner.data + y * inner.stride, kGuard, inner.row_bytes());
  }
  EXPECT_EQ(std::count(all.begin(), all.end(), kGuard), std::ssize(all))
      << "guards of " << inner.size.width << "x" << inner.size.height;
  return plane;
}

std::vector<Size> awkward_sizes() {
  std::vector<Size> sizes = {{49, 6},   {33, 13}, {128, 127}, {128, 128},
                             {257, 35}, {523, 9}, {3, 70}};
  for (int i = 0; i < rounds(140); ++i) sizes.push_back({1 + i % 70, 1 + (i + i / 70) % 10});
  return sizes;
}

}  // namespace wavebrook::test
