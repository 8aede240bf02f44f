#include <random>

#include "codec/jobs/study/kernels.h"
#include "kernels/sort/sort.h"

namespace wavebrook::bench {
namespace {

template <class Value, class ValueAt>
Result<Plane> derive(Size size, bool is_one_row, ValueAt value_at) {
  const PlaneFormat format{is_one_row ? Size{size.width * size.height, 1} : size,
                           8 * sizeof(Value)};
  Plane plane = WB_TRY(Plane::create(reference_stream(), format, Memory::kHost));
  PlaneView<Value> values = plane.view().as<Value>();
  if (is_one_row) values.stride = size.width;
  for_each_position(size, [&](int x, int y) { values.row(y)[x] = value_at(x, y); });
  return plane;
}

Result<Plane> input_from(const PictureView& picture, Input input, bool has_values) {
  const Size size = picture.format.size;
  const auto pixel = [&](int x, int y) -> uint32_t {
    return picture.sample(0, x, y) << 16 | picture.sample(1, x, y) << 8 | picture.sample(2, x, y);
  };
  // An odd factor spreads the 24 bits over all 32, and keeps equal pixels equal.
  const auto key = [&](int x, int y) { return pixel(x, y) * 0x9E3779B9U; };
  const int middle = 1 << (picture.format.bit_depth - 1);
  switch (input) {
    case Input::kShorts:
      return derive<int16_t>(size, false,
                             [&](int x, int y) { return picture.sample(0, x, y) - middle; });
    case Input::kPixels:
      return derive<uint32_t>(size, false, pixel);
    case Input::kFloats:
      return derive<float>(size, true, [&](int x, int y) { return pixel(x, y) * 0x1p-23F - 1; });
    default:
      if (!has_values) return derive<uint32_t>(size, true, key);
      return derive<uint64_t>(
          size, true, [&](int x, int y) { return with_value(key(x, y), y * size.width + x); });
  }
}

// The sum of three even throws is nearly normal.
void add_noise(const AnyPlane& plane, uint64_t seed) {
  std::mt19937_64 random(seed);
  for_each_position(plane.size, [&](int x, int y) {
    const uint64_t dice = random();
    const int noise = static_cast<int>(dice % 20 + dice / 20 % 20 + dice / 400 % 21) - 29;
    plane.set_sample(x, y, std::clamp(plane.clamped(x, y) + noise, 0, 255));
  });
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
  const bool takes_samples = kernel.input == Input::kLuma || kernel.planes() > 1;
  std::vector<Plane> inputs;
  for (const Picture& picture : pictures) {
    for (int c = 0; c < kernel.planes(); ++c) {
      Plane input =
          WB_TRY(takes_samples ? Plane::copy_of(reference_stream(), plane_of(picture.view(), c),
                                                Memory::kHost)
                               : input_from(picture.view(), kernel.input, settings.has_values));
      if (settings.adds_noise) add_noise(input.view(), inputs.size());
      inputs.push_back(std::move(input));
    }
  }
  return inputs;
}

}  // namespace wavebrook::bench
