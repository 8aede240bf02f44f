#include <cmath>

#include "codec/filters/chain.h"
#include "tests/support/filter_cycles.h"

namespace wavebrook::test {
namespace {

using Despotting = OnTarget;
constexpr Size kSpottedSize = {96, 64};

// Waves of low contrast drift by one and a half samples a frame.
std::vector<Picture> calm_clip(int frames, int bit_depth = 8) {
  std::vector<Picture> clip(frames);
  for (int i = 0; i < frames; ++i) {
    must(clip[i].reshape(reference_stream(), {kSpottedSize, Chroma::k420, bit_depth},
                         Memory::kHost));
    const Plane pattern = waves(kSpottedSize, {static_cast<int16_t>(12 * i), 0});
    for (int c = 0; c < kComponents; ++c) {
      for_each_position(clip[i].view().format.plane_size(c), [&](int x, int y) {
        const int level = c == 0 ? 50 + pattern.view().clamped(x, y) / 3 : 128;
        clip[i].view().set_sample(c, x, y, level << (bit_depth - 8));
      });
    }
  }
  return clip;
}

void paint_spot(const Picture& picture, int left, int top, Size size, int level, int row_step = 1) {
  const PictureView& view = picture.view();
  for (int c = 0; c < kComponents; ++c) {
    const Size plane = view.format.plane_size(c);
    for_each_position(size, [&](int i, int j) {
      const int x = (left + i) * plane.width / view.format.size.width;
      const int y = (top + j * row_step) * plane.height / view.format.size.height;
      if (x < plane.width && y < plane.height)
        view.set_sample(c, x, y, level << (view.format.bit_depth - 8));
    });
  }
}

int largest_change(const Plane& plane, const Picture& picture, int component) {
  int largest = 0;
  for_each_position(plane.view().size, [&](int x, int y) {
    const int change = plane.view().clamped(x, y) - picture.view().sample(component, x, y);
    largest = std::max(largest, std::abs(change));
  });
  return largest >> (plane.view().bit_depth - 8);
}

void expect_unharmed(Stream& stream, std::span<const Picture> clip, int frame) {
  const std::vector<Plane> planes = cycle_of(stream, "despot", clip, frame);
  for (int c = 0; c < kComponents; ++c)
    EXPECT_TRUE(same_planes(planes[c].view(), plane_of(clip[frame].view(), c))) << frame;
}

TEST_P(Despotting, FillsSpotsAtBothEndsAndBetweenAndKeepsTheRestExact) {
  for (const int frame : {0, 1, 2}) {
    const int bit_depth = 8 + 4 * frame;
    const std::vector<Picture> clean = calm_clip(3, bit_depth), clip = calm_clip(3, bit_depth);
    paint_spot(clip[frame], 10, 12, {60, 2}, 235);
    paint_spot(clip[frame], 50, 40, {10, 10}, 16);
    const std::vector<Plane> planes = cycle_of(stream(), "despot", clip, frame);
    for (int c = 0; c < kComponents; ++c) {
      EXPECT_LE(largest_change(planes[c], clean[frame], c), 6) << frame;
      for_each_position(planes[c].view().size, [&](int x, int y) {
        const int sample = clip[frame].view().sample(c, x, y);
        if (sample != clean[frame].view().sample(c, x, y)) return;
        ASSERT_EQ(planes[c].view().clamped(x, y), sample);
      });
    }
  }
}

TEST_P(Despotting, FillsASpotInOneFieldOfNoisyVideo) {
  Random random(1);
  const std::vector<Picture> clean = calm_clip(3), clip = calm_clip(3);
  paint_spot(clip[1], 20, 21, {40, 2}, 235, 2);
  add_noise(clip, 5, random);
  const std::vector<Plane> planes = cycle_of(stream(), "despot", clip, 1, Scan::kTopFieldFirst);
  EXPECT_LE(largest_change(planes[0], clean[1], 0), 25);
  EXPECT_TRUE(same_planes(field_of(planes[0].view(), 0), field_of(plane_of(clip[1].view(), 0), 0)));
}

TEST_P(Despotting, FillsASpotInOneFieldOfAProgressiveFrame) {
  const std::vector<Picture> clean = calm_clip(3), clip = calm_clip(3);
  paint_spot(clip[1], 20, 21, {40, 5}, 235, 2);
  EXPECT_LE(largest_change(cycle_of(stream(), "despot", clip, 1)[0], clean[1], 0), 6);
}

TEST_P(Despotting, FillsFromOneSideBesideACut) {
  Random random(2);
  const std::vector<Picture> clean = calm_clip(5), clip = calm_clip(5);
  change_samples(std::span(clip).first(2), [&](int, int, int) { return random.between(0, 255); });
  paint_spot(clip[2], 30, 30, {30, 2}, 235);
  EXPECT_LE(largest_change(cycle_of(stream(), "despot", clip, 2)[0], clean[2], 0), 6);
}

TEST_P(Despotting, KeepsABouncingBall) {
  const std::vector<Picture> clip = calm_clip(5);
  for (int i = 0; i < 5; ++i)
    paint_spot(clip[i], 8 + 19 * i, 45 - 13 * std::abs(i - 2), {4, 4}, 235);
  for (const int frame : {0, 1, 2}) expect_unharmed(stream(), clip, frame);
}

TEST_P(Despotting, KeepsABallThatCrossesADarkPost) {
  const std::vector<Picture> clip = calm_clip(3);
  change_samples(clip, [](int sample, int x, int) { return x / 24 == 2 ? 20 : 140 + sample / 3; });
  for (int i = 0; i < 3; ++i) paint_spot(clip[i], 29 + 26 * i, 27, {7, 7}, 235);
  expect_unharmed(stream(), clip, 1);
}

TEST_P(Despotting, KeepsWhatEntersAtTheEdgeOfTheLastFrame) {
  const std::vector<Picture> clip = calm_clip(3);
  paint_spot(clip[2], 90, 20, {6, 20}, 200);
  expect_unharmed(stream(), clip, 2);
}

TEST_P(Despotting, LeavesAFlashOneFrameAndCutsUnharmed) {
  Random random(3);
  const std::vector<Picture> clip = calm_clip(3);
  change_samples(std::span(clip).subspan(1, 1), [](int sample, int, int) { return sample + 60; });
  expect_unharmed(stream(), clip, 1);
  paint_spot(clip[0], 30, 30, {4, 4}, 235);
  expect_unharmed(stream(), std::span(clip).first(1), 0);
  expect_unharmed(stream(), moving_scene({kSpottedSize}, 3, random, 1), 1);
}

TEST(DespotFilter, TakesNoSetting) { EXPECT_FALSE(Filters::parse("despot=3").ok()); }

using DespotBackends = OnTarget;

TEST_P(DespotBackends, MatchTheReference) {
  Random random(5);
  for (const Size size : {Size{1, 1}, {2, 6}, {9, 3}, {33, 18}, {47, 41}, {70, 27}, {267, 17}}) {
    const std::vector<Picture> clip = moving_scene(any_format(size, random), 4, random);
    change_samples(clip, [](int sample, int, int) { return sample / 3; });
    for (int i = 0; i < 4; ++i) {
      paint_spot(clip[i], 3 + 7 * i, 2 + 3 * i, {3, 3}, 200);
      for (int spot = 0; spot < 3; ++spot) {
        paint_spot(clip[i], random.between(0, size.width - 1), random.between(0, size.height - 1),
                   {random.between(1, 14), random.between(1, 4)}, random.between(100, 255));
      }
    }
    const int frame = random.between(0, 3);
    const Scan scan = any_scan(random);
    EXPECT_TRUE(same_cycles(cycle_of(stream(), "despot", clip, frame, scan),
                            cycle_of(reference_stream(), "despot", clip, frame, scan)))
        << describe(clip[0].view().format);
  }
}

WB_TEST_ON(Despotting, backends());
WB_TEST_ON(DespotBackends, fast_targets());

}  // namespace
}  // namespace wavebrook::test
