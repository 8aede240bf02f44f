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

WB_TEST_ON(Compensating, backends());

}  // namespace
}  // namespace wavebrook::test
