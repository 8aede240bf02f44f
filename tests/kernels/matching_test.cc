#include <array>

#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

using FastMatching = OnTarget;
using MatchingOnBackend = OnTarget;
using Triple = std::array<int, 3>;

Plane matches_of(Stream& stream, const Plane& current, const Plane& reference,
                 SearchSettings settings) {
  BlockSearch search(stream, settings);
  const GuardedPlane ours(stream, current.view());
  const GuardedPlane theirs(stream, reference.view());
  const GuardedPlane matches(stream, search.match_format(current.view().size));
  must(search.search(ours, theirs, matches));
  return matches.read();
}

Triple match_at(const Plane& matches, int column, int row) {
  const BlockMatch match = matches.view().as<BlockMatch>().row(row)[column];
  return {match.dx, match.dy, static_cast<int>(match.cost)};
}

Plane shifted(const Plane& plane, int dx, int dy) {
  return plane_with(plane.view(),
                    [&](int x, int y) { return plane.view().clamped(x + dx, y + dy); });
}

TEST_P(FastMatching, BlocksMatchTheReferenceAtEverySmallSize) {
  Random random(1);
  for (const Size size : awkward_sizes()) {
    const Plane reference = patchwork_plane({size}, random);
    const Plane current = random.one_in(2)
                              ? patchwork_plane({size}, random)
                              : shifted(reference, random.between(-9, 9), random.between(-9, 9));
    const bool is_hierarchical = random.one_in(3);
    const int most = size.area() < 150 ? kMaxExhaustiveRange : size.area() < 1000 ? 17 : 6;
    const SearchSettings settings{size.width == 33 ? 4 : random.pick({4, 8, 16}),
                                  random.between(1, most) * (is_hierarchical ? 4 : 1),
                                  is_hierarchical};
    ASSERT_TRUE(matches_reference(
        stream(), [&](Stream& on) { return matches_of(on, current, reference, settings); }))
        << size.width << "x" << size.height << ", block " << settings.block << ", range "
        << settings.range;
  }
}

TEST_P(MatchingOnBackend, DifferencesOfOppositeSignDoNotCancel) {
  const Plane chequered =
      plane_with({{21, 16}}, [](int x, int y) { return (x + y) % 2 == 0 ? 110 : 90; });
  const Plane flat = plane_with({{21, 16}}, [](int /*x*/, int /*y*/) { return 100; });
  const Plane matches = matches_of(stream(), chequered, flat, {16, 4});
  EXPECT_EQ(match_at(matches, 0, 0), (Triple{0, 0, 10 * 16 * 16}));
  EXPECT_EQ(match_at(matches, 1, 0), (Triple{0, 0, 10 * 5 * 16}));
}

TEST_P(MatchingOnBackend, TiesGoToTheShortestVector) {
  const Plane stripes = plane_with({{48, 48}}, [](int x, int /*y*/) { return x % 5 * 40; });
  const Plane matches = matches_of(stream(), shifted(stripes, 3, 0), stripes, {16, 12});
  EXPECT_EQ(match_at(matches, 1, 1), (Triple{-2, 0, 0}));
}

TEST_P(MatchingOnBackend, BothSearchesFindAShiftAtTheEndOfTheirRange) {
  Random random(2);
  const Plane coarse =
      plane_with({{64, 64}}, [&](int /*x*/, int /*y*/) { return random.between(0, 255); });
  const Plane texture = plane_with({{192, 192}}, [&](int x, int y) {
    return (coarse.view().clamped(x / 3, y / 3) + 3 * coarse.view().clamped(y / 8, x / 8)) / 4;
  });
  EXPECT_EQ(match_at(matches_of(stream(), shifted(texture, 7, -7), texture, {8, 7}), 9, 9),
            (Triple{7, -7, 0}));
  EXPECT_EQ(
      match_at(matches_of(stream(), shifted(texture, -45, 29), texture, {16, 45, true}), 5, 5),
      (Triple{-45, 29, 0}));
}

struct Depth {
  Plane disparity, volume;
};

Depth depth_of(Stream& stream, const Plane& left, const Plane& right,
               const StereoSettings& settings) {
  const Size size = left.view().size;
  const GuardedPlane pair[] = {{stream, left.view()}, {stream, right.view()}};
  const GuardedPlane disparity(stream, PlaneFormat{size, 16});
  const GuardedPlane without_volume(stream, PlaneFormat{size, 16});
  const GuardedPlane volume(stream, settings.volume_format(size));
  StereoMatcher matcher(stream, settings);
  must(matcher.match(pair[0], pair[1], disparity, volume));
  Depth depth{disparity.read(), volume.read()};
  if (stream.backend() != Backend::kReference) {
    must(matcher.match(pair[0], pair[1], without_volume));
    EXPECT_TRUE(same_planes(without_volume.read().view(), depth.disparity.view()));
  }
  return depth;
}

TEST_P(FastMatching, StereoVolumesAndDisparitiesMatchTheReference) {
  Random random(3);
  for (const Size size : awkward_sizes()) {
    const Plane left = patchwork_plane({size, 32}, random);
    const Plane right = random.one_in(3) ? patchwork_plane({size, 32}, random)
                                         : shifted(left, random.between(0, 9), 0);
    const bool is_small = size.area() < 200;
    const int max_radius = is_small ? kMaxStereoWindow / 2 : 3;
    StereoSettings settings{
        {2 * random.between(0, kMaxStereoWindow / 2) + 1, 2 * random.between(0, max_radius) + 1},
        random.pick({0, 0, 1, 5, 100}),
        random.between(1, is_small ? 156 : 40),
        random.one_in(2)};
    const Depth actual = depth_of(stream(), left, right, settings);
    const Depth expected = depth_of(reference_stream(), left, right, settings);
    ASSERT_TRUE(same_planes(actual.volume.view(), expected.volume.view()));
    ASSERT_TRUE(same_planes(actual.disparity.view(), expected.disparity.view()));
  }
}

Plane disparity_of(Stream& stream, const Plane& left, const Plane& right,
                   const StereoSettings& settings) {
  const GuardedPlane pair[] = {{stream, left.view()}, {stream, right.view()}};
  const GuardedPlane disparity(stream, PlaneFormat{left.view().size, 16});
  StereoMatcher matcher(stream, settings);
  must(matcher.match(pair[0], pair[1], disparity));
  return disparity.read();
}

TEST_P(FastMatching, SemiGlobalAndFilledDisparitiesMatchTheReference) {
  Random random(8);
  for (const Size size : random.some_of(rounds(50), awkward_sizes())) {
    const Size wide{size.width + (random.one_in(5) ? 260 : 0), size.height};
    const Plane left = patchwork_plane({wide, 32}, random);
    const Plane right = random.one_in(3) ? patchwork_plane({wide, 32}, random)
                                         : shifted(left, random.between(0, 70), 0);
    const int first = random.pick({0, 0, 1, 5, 100});
    const StereoSettings settings{
        .min_disparity = first,
        .disparities = std::min(random.pick({1, 7, 64, 65, 128, 256}), kDisparityLimit - first),
        .is_semi_global = !random.one_in(6),
        .fills = random.one_in(2)};
    ASSERT_TRUE(matches_reference(
        stream(), [&](Stream& on) { return disparity_of(on, left, right, settings); }));
  }
}

TEST_P(MatchingOnBackend, SemiGlobalMatchingCrossesAFlatAreaAndFillsWhatIsHiddenFromTheBackground) {
  Random random(9);
  const Plane texture = plane_with({{160, 40}, 32}, [&](int x, int /*y*/) {
    return 0x010101 * (x > 20 && x < 45 ? 90 : random.between(0, 255));
  });
  // A board at a disparity of 16 hides ten columns of a wall at 6 from the right camera.
  const auto view = [&](int is_right) {
    return plane_with({{120, 40}, 32}, [&](int x, int y) {
      const int on_board = x + 16 * is_right;
      return texture.view().sample(
          on_board >= 80 && on_board < 105 ? on_board + 50 : x + 6 * is_right, y);
    });
  };
  const Plane disparity = disparity_of(stream(), view(0), view(1),
                                       {.disparities = 32, .is_semi_global = true, .fills = true});
  for (const auto [x, expected] : {std::array{1, 6}, {33, 6}, {74, 6}, {92, 16}, {113, 6}})
    EXPECT_NEAR(disparity.view().clamped(x, 20), expected * kDisparityUnit, kDisparityUnit) << x;
}

TEST_P(MatchingOnBackend, StereoFindsAFractionAndRejectsWhatOnlyOneSideSees) {
  // A ramp of 4 a pixel, moved by 10.25 pixels, in the red channel.
  const Plane left = plane_with({{50, 5}, 32}, [](int x, int /*y*/) { return 4 * x; });
  const Plane right = plane_with({{50, 5}, 32}, [](int x, int /*y*/) { return 4 * x + 41; });
  const Depth depth = depth_of(stream(), left, right, {{3, 5}, 2, 20, false});
  EXPECT_EQ(depth.disparity.view().sample(30, 2), 10.25 * kDisparityUnit);
  EXPECT_EQ(depth.volume.view().sample(30 * 20 + (7 - 2), 2), 3 * 5 * (41 - 4 * 7));
  for (int x = 0; x < 9; ++x) EXPECT_EQ(depth.disparity.view().sample(x, 2), 0) << x;
}

TEST_P(MatchingOnBackend, TheLargestStereoCostDoesNotOverflow) {
  const Plane white = plane_with({{40, 3}, 32}, [](int /*x*/, int /*y*/) { return 0xFFFFFF; });
  const Depth depth = depth_of(stream(), white, host_plane(white.view()), {{31, 31}, 0, 4, false});
  EXPECT_EQ(depth.volume.view().sample(77, 1), 31 * 31 * 3 * 255);
  EXPECT_EQ(depth.disparity.view().sample(20, 1), 1);
}

WB_TEST_ON(FastMatching, fast_targets());
WB_TEST_ON(MatchingOnBackend, backends());

}  // namespace
}  // namespace wavebrook::test
