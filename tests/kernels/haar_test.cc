#include "kernels/haar/haar.h"

#include "kernels/wavelet/wavelet.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

using Haar = OnTarget;

Plane forward(Stream& stream, const AnyPlane& plane, int levels, int iterations) {
  const HaarTransform haar = must(HaarTransform::create(stream, plane.size, levels));
  const GuardedPlane values(stream, plane);
  const GuardedPlane bands(stream, haar.band_format());
  const GuardedPlane again(stream, PlaneFormat(plane));
  for (int i = 0; i < iterations; ++i) {
    haar.forward(values, bands);
    haar.inverse(bands, again);
  }
  EXPECT_TRUE(same_planes(again.read().view(), plane));
  return bands.read();
}

TEST_P(Haar, AnyIterationCountMatchesOneOfTheReferenceAndInverts) {
  Random random(1);
  for (const Size size : awkward_sizes()) {
    const Plane plane = patchwork_plane({size, 16}, random);
    const int levels = random.between(1, 5);
    ASSERT_TRUE(same_planes(forward(stream(), plane.view(), levels, random.between(2, 3)).view(),
                            forward(reference_stream(), plane.view(), levels, 1).view()));
  }
}

TEST_P(Haar, GivesTheBandsThatTheEncoderCodes) {
  constexpr int kLevels = 3;
  Random random(2);
  const Picture picture = patchwork({{75, 29}, Chroma::k444, 14}, random);
  const SliceGeometry geometry{
      picture.view().format, {Wavelet::kHaar, Wavelet::kHaar, kLevels}, {1, 1}};
  const auto coded = must(Coefficients::create(reference_stream(), geometry, Magnitude::kLong));
  must(WaveletTransform::create(*coded))->analyse(picture.view());

  const Plane centred = plane_with({geometry.format.size, 16}, [&](int x, int y) {
    return picture.view().sample(0, x, y) - 8192;
  });
  const Plane bands = forward(stream(), centred.view(), kLevels, 1);
  for (int level = 1; level <= kLevels; ++level) {
    const LevelMap map = coded->level_map(0, level);
    for (int band = level == 1 ? 0 : 1; band < 4; ++band) {
      for_each_position(map.size, [&](int x, int y) {
        const int16_t* row = bands.view().as<int16_t>().row(band / 2 * map.size.height + y);
        ASSERT_EQ(row[band % 2 * map.size.width + x], coded->values()[map.index(band - 1, x, y)]);
      });
    }
  }
}

WB_TEST_ON(Haar, fast_targets());

}  // namespace
}  // namespace wavebrook::test
