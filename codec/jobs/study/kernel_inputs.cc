#include <random>

#include "codec/jobs/study/kernel_run.h"
#include "kernels/sort/sort.h"

namespace wavebrook {
namespace {

template <class Value, class ValueAt>
Result<Plane> derive_plane(const Kernel& kernel, Size size, ValueAt value_at) {
  const PlaneFormat format{kernel.takes_list() ? Size{size.width * size.height, 1} : size,
                           8 * sizeof(Value)};
  Plane plane = WB_TRY(Plane::create(reference_stream(), format, Memory::kHost));
  PlaneView<Value> values = plane.view().as<Value>();
  if (kernel.takes_list()) values.stride = size.width;
  for_each_position(size, [&](int x, int y) { values.row(y)[x] = value_at(x, y); });
  return plane;
}

Result<Plane> input_from(const PictureView& picture, int component, const Kernel& kernel,
                         bool has_values) {
  const Size size = picture.format.size;
  const int middle = 1 << (picture.format.bit_depth - 1);
  const auto centred = [&](int x, int y) { return picture.sample(0, x, y) - middle; };
  const auto pixel = [&](int x, int y) -> uint32_t {
    return picture.sample(0, x, y) << 16 | picture.sample(1, x, y) << 8 | picture.sample(2, x, y);
  };
  const auto fraction = [&](int x, int y) { return pixel(x, y) * 0x1p-23F - 1; };
  // An odd factor spreads the 24 bits over all 32, and keeps equal pixels equal.
  const auto key = [&](int x, int y) { return pixel(x, y) * 0x9E3779B9U; };
  const auto pair = [&](int x, int y) { return with_value(key(x, y), y * size.width + x); };
  switch (kernel.input) {
    case KernelInput::kShorts:
      return derive_plane<int16_t>(kernel, size, centred);
    case KernelInput::kPixels:
      return derive_plane<uint32_t>(kernel, size, pixel);
    case KernelInput::kFloatList:
      return derive_plane<float>(kernel, size, fraction);
    case KernelInput::kKeyList:
      if (has_values) return derive_plane<uint64_t>(kernel, size, pair);
      return derive_plane<uint32_t>(kernel, size, key);
    default:
      return Plane::copy_of(reference_stream(), plane_of(picture, component), Memory::kHost);
  }
}

}  // namespace

Result<std::vector<Picture>> noise_pictures(const PictureFormat& format, int count, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Picture> pictures(count);
  for (Picture& picture : pictures) {
    WB_TRY(picture.reshape(reference_stream(), format, Memory::kHost));
    for_each_position(format.size, [&](int x, int y) {
      const uint64_t bits = random();
      for (int c = 0; c < kComponents; ++c) {
        if (x >= format.plane_size(c).width || y >= format.plane_size(c).height) break;
        picture.view().set_sample(c, x, y, bits >> 16 * c & ((1 << format.bit_depth) - 1));
      }
    });
  }
  return pictures;
}

Result<std::vector<Plane>> inputs_from(std::span<const Picture> pictures, const Kernel& kernel,
                                       const KernelSettings& settings) {
  std::vector<Plane> inputs;
  for (const Picture& picture : pictures) {
    for (int c = 0; c < kernel.planes_per_picture(); ++c)
      inputs.push_back(WB_TRY(input_from(picture.view(), c, kernel, settings.has_values)));
  }
  return inputs;
}

}  // namespace wavebrook
