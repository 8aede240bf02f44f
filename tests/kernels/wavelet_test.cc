#include "kernels/wavelet/wavelet.h"

#include "kernels/runtime/plane.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

SliceGeometry random_geometry(Random& random, Size most) {
  const auto wavelet = static_cast<Wavelet>(random.between(0, kWavelets - 1));
  return {random.format(most, {8, 8, 10, 12, 16}),
          {wavelet, wavelet, random.between(1, 4)},
          {random.between(1, 9), random.between(1, 9)}};
}

std::vector<int32_t> analyse(Stream& stream, const SliceGeometry& geometry,
                             const PictureView& picture) {
  const auto coefficients =
      must(Coefficients::create(stream, geometry, magnitude_after_analysis(geometry, false)));
  const auto transform = must(WaveletTransform::create(*coefficients));
  const Picture on_device = copy_to(stream, picture, Memory::kDevice);
  // Nothing may leak from one run into the next.
  for (int run = 0; run < 2; ++run) transform->analyse(on_device.view());
  const size_t count = coefficients->layout().size();
  const Bytes bytes = download(stream, coefficients->values(), count * coefficients->value_bytes());
  const auto* shorts = reinterpret_cast<const int16_t*>(bytes.data());
  const auto* longs = reinterpret_cast<const int32_t*>(bytes.data());
  return coefficients->is_short() ? std::vector<int32_t>(shorts, shorts + count)
                                  : std::vector<int32_t>(longs, longs + count);
}

// The picture lies at an odd place inside `canvas`, whose other samples must not change.
Picture synthesise(Stream& stream, const SliceGeometry& geometry, std::span<const int32_t> values,
                   const PictureView& canvas, int margin) {
  const auto coefficients = must(Coefficients::create(stream, geometry, Magnitude::kLong));
  stream.copy(coefficients->values(), values.data(), values.size_bytes());
  const Picture on_device = copy_to(stream, canvas, Memory::kDevice);
  PictureView target = on_device.view();
  target.format = geometry.format;
  for (int c = 0; c < kComponents; ++c)
    target.planes[c] += margin * (target.strides[c] + target.format.sample_bytes());
  const int depth = geometry.format.bit_depth;
  const auto transform = must(WaveletTransform::create(*coefficients));
  transform->synthesise(target, {depth, depth, depth});
  return copy_to(stream, on_device.view(), Memory::kHost);
}

using WaveletOnBackend = OnTarget;

TEST_P(WaveletOnBackend, SynthesisGivesTheStandardsValues) {
  // Of the low samples 10 -20 35 100 and the high samples 7 -3 0 -41, before any shift.
  const std::vector<int> expected[kWavelets] = {
      {6, -4, -21, -2, 36, 77, 110, 74},  {6, 0, -21, 5, 36, 73, 110, 69},
      {6, -4, -21, -2, 35, 76, 110, 74},  {6, 13, -19, -22, 35, 35, 120, 79},
      {6, 13, -19, -22, 35, 35, 120, 79}, {3, 3, -11, -6, 17, 38, 69, 11},
      {6, -2, -22, -5, 28, 64, 98, 62}};
  const std::vector<int32_t> values = {10, -20, 35, 100, 7, -3, 0, -41};
  for (int i = 0; i < kWavelets; ++i) {
    const auto wavelet = static_cast<Wavelet>(i);
    const SliceGeometry geometry{{{8, 1}, Chroma::k444, 10}, {wavelet, wavelet, 0, 1}, {1, 1}};
    Random random(i);
    const Picture result =
        synthesise(stream(), geometry, values, patchwork(geometry.format, random).view(), 0);
    const int shift = i == 3 || i == 5 ? 0 : 1;
    for (int x = 0; x < 8; ++x) {
      EXPECT_EQ(result.view().sample(0, x, 0) - 512, (expected[i][x] + shift) >> shift)
          << "wavelet " << i;
    }
  }
}

TEST_P(WaveletOnBackend, SynthesisUndoesAnalysis) {
  for (int seed = 0; seed < rounds(40); ++seed) {
    Random random(seed);
    const SliceGeometry geometry = random_geometry(random, {150, 90});
    const Picture source = patchwork(geometry.format, random);
    const Picture result =
        synthesise(stream(), geometry, analyse(stream(), geometry, source.view()),
                   patchwork(geometry.format, random).view(), 0);
    ASSERT_EQ(first_difference(result.view(), source.view()), std::nullopt) << "seed " << seed;
  }
}

WB_TEST_ON(WaveletOnBackend, backends());

using FastWavelet = OnTarget;

TEST_P(FastWavelet, AnalysisMatchesTheReference) {
  for (int seed = 0; seed < rounds(80); ++seed) {
    Random random(seed);
    const SliceGeometry geometry =
        random_geometry(random, seed % 4 == 0 ? Size{300, 300} : Size{70, 40});
    const Picture source = patchwork(geometry.format, random);
    ASSERT_TRUE(analyse(stream(), geometry, source.view()) ==
                analyse(reference_stream(), geometry, source.view()))
        << "seed " << seed;
  }
}

// Noise of only black and white has every pattern of signs that could overflow a 16-bit lane.
TEST_P(FastWavelet, AnalysisOfExtremeSamplesMatchesTheReference) {
  for (int seed = 0; seed < 2 * kWavelets; ++seed) {
    Random random(seed);
    const auto wavelet = static_cast<Wavelet>(seed / 2);
    const PictureFormat format{{256, 128}, Chroma::k422, seed % 2 == 0 ? 10 : 12};
    const Picture source = patchwork(format, random);
    for (int c = 0; c < kComponents; ++c) {
      for_each_position(format.plane_size(c), [&](int x, int y) {
        // Bits above the depth count as white.
        source.view().set_sample(c, x, y, random.pick({0, 0, (1 << format.bit_depth) - 1, 0xFFFF}));
      });
    }
    const SliceGeometry geometry{format, {wavelet, wavelet, 4}, {8, 8}};
    ASSERT_TRUE(analyse(stream(), geometry, source.view()) ==
                analyse(reference_stream(), geometry, source.view()))
        << "seed " << seed;
  }
}

TEST_P(FastWavelet, SynthesisOfAnyValuesMatchesTheReferenceAndLeavesGuardsAlone) {
  for (int seed = 0; seed < rounds(80); ++seed) {
    Random random(seed);
    SliceGeometry geometry = random_geometry(random, seed % 4 == 0 ? Size{300, 300} : Size{70, 40});
    geometry.transform = {static_cast<Wavelet>(random.between(0, kWavelets - 1)),
                          geometry.transform.horizontal, random.between(0, 5),
                          random.between(0, 2)};
    std::vector<int32_t> values(SliceLayout(geometry).size());
    const int reach = random.pick({20, 1 << geometry.format.bit_depth, INT32_MAX});
    for (int32_t& value : values) value = random.between(-reach, reach);
    const int margin = random.pick({0, 3});
    PictureFormat larger = geometry.format;
    larger.size = {larger.size.width + 80, larger.size.height + 16};
    const Picture canvas = patchwork(larger, random);
    ASSERT_EQ(first_difference(
                  synthesise(stream(), geometry, values, canvas.view(), margin).view(),
                  synthesise(reference_stream(), geometry, values, canvas.view(), margin).view()),
              std::nullopt)
        << "seed " << seed;
  }
}

WB_TEST_ON(FastWavelet, fast_targets());

}  // namespace
}  // namespace wavebrook::test
