#include <cmath>

#include "tests/support/filter_cycles.h"

namespace wavebrook::test {
namespace {

using Compensating = OnTarget;

TEST_P(Compensating, KeepsAStillAreaExactBesideMotion) {
  Random random(6);
  const std::vector<Picture> clip = moving_scene({{96, 48}, Chroma::k444}, 5, random);
  const Plane logo = patchwork_plane({{96, 48}}, random);
  change_samples(clip, [&](int sample, int x, int y) {
    return x >= 40 && x < 46 ? logo.view().clamped(x, y) : sample;
  });
  for (const Plane& plane :
       cycle_of(stream(), "deinterlace-mc=field", clip, 2, Scan::kBottomFieldFirst)) {
    for_each_position({6, 48}, [&](int i, int y) {
      ASSERT_EQ(plane.view().sample(40 + i, y), logo.view().sample(40 + i, y));
    });
  }
}

TEST_P(Compensating, ChangesNoRowOfTheKeptField) {
  Random random(8);
  const std::vector<Picture> clip = moving_scene({{51, 37}, Chroma::k420, 16}, 5, random);
  add_noise(clip, 12, random);
  const std::vector<Plane> planes =
      cycle_of(stream(), "deinterlace-mc=field", clip, 2, Scan::kTopFieldFirst);
  for (int i = 0; i < 2 * kComponents; ++i) {
    const int parity = i / kComponents;
    EXPECT_TRUE(same_planes(field_of(planes[i].view(), parity),
                            field_of(plane_of(clip[2].view(), i % kComponents), parity)));
  }
}

// A field alone is too coarse for the finest of these waves. At half a row for each field, the
// neighbours' rows land beside the missing ones, on a side that depends on the direction.
TEST_P(Compensating, RestoresFineDetailThatDriftsByHalfARow) {
  constexpr Size kSize = {96, 96};
  for (const double speed : {-0.5, 0.5}) {
    const auto scene = [&](int x, int y, int field) {
      const double u = x - 2.0 * field, v = y - speed * field;
      return static_cast<int>(128 + 40 * std::sin(u / 3 + v / 5) + 40 * std::sin(v / 2 - u / 7) +
                              15 * std::sin(1.2 * v + u / 4) + 10 * std::sin(1.9 * v - u / 9));
    };
    Random random(9);
    const std::vector<Picture> clip = moving_scene({kSize, Chroma::k444}, 5, random);
    for (int frame = 0; frame < 5; ++frame) {
      change_samples({&clip[frame], 1},
                     [&](int /*sample*/, int x, int y) { return scene(x, y, 2 * frame + y % 2); });
    }
    const std::vector<Plane> planes =
        cycle_of(stream(), "deinterlace-mc", clip, 2, Scan::kTopFieldFirst);
    double error = 0;
    for_each_position({64, 64}, [&](int i, int j) {
      error += std::abs(planes[0].view().clamped(16 + i, 16 + j) - scene(16 + i, 16 + j, 4));
    });
    EXPECT_LT(error / (64 * 64), 1.6) << speed;
  }
}

TEST_P(Compensating, TakesNoBrightnessAcrossACut) {
  Random random(11);
  const std::vector<Picture> clip = moving_scene({{64, 48}, Chroma::k444}, 5, random);
  for (const int other : {20, 90, 250}) {
    change_samples(std::span(clip).first(2),
                   [&](int /*sample*/, int /*x*/, int /*y*/) { return other; });
    change_samples(std::span(clip).last(3),
                   [](int /*sample*/, int /*x*/, int /*y*/) { return 170; });
    const std::vector<Plane> planes =
        cycle_of(stream(), "deinterlace-mc", clip, 2, Scan::kTopFieldFirst);
    EXPECT_TRUE(same_planes(planes[0].view(), plane_of(clip[2].view(), 0))) << other;
  }
}

// Black and white give the largest terms that there are.
TEST_P(Compensating, MatchesTheReferenceOnBlackAndWhiteNoise) {
  Random random(10);
  for (const int bit_depth : {8, 16}) {
    const std::vector<Picture> clip = moving_scene({{75, 40}, Chroma::k422, bit_depth}, 3, random);
    change_samples(clip, [&](int /*sample*/, int x, int y) {
      const bool is_white = x < 40 ? random.one_in(2) : (y % 2 == 0) != random.one_in(20);
      return is_white ? 65535 : 0;
    });
    const auto on = [&](Stream& backend) {
      return cycle_of(backend, "deinterlace-mc=field", clip, 1, Scan::kTopFieldFirst);
    };
    EXPECT_TRUE(same_cycles(on(stream()), on(reference_stream()))) << bit_depth;
  }
}

WB_TEST_ON(Compensating, backends());

}  // namespace
}  // namespace wavebrook::test
