#include "kernels/interpolate/interpolate.h"

#include <cmath>

#include "tests/support/filter_cycles.h"

namespace wavebrook::test {
namespace {

using Interpolating = OnTarget;
constexpr Size kTweenSize = {96, 48};

std::vector<Plane> planes_between(Stream& stream, const Picture& earlier, const Picture& later,
                                  int phase) {
  const PictureFormat format = earlier.view().format;
  const GuardedPicture first(stream, format), second(stream, format), result(stream, format);
  copy_picture(stream, earlier.view(), first.view());
  copy_picture(stream, later.view(), second.view());
  Interpolator interpolator(stream);
  must(interpolator.find_motion(first.view(), second.view()));
  must(interpolator.between(first.view(), second.view(), phase, result.view()));
  std::vector<Plane> planes;
  result.read_into(planes);
  return planes;
}

// Every plane shows level_at(x, y), with the positions of luma.
template <class LevelAt>
Picture picture_with(LevelAt level_at) {
  Picture picture;
  must(picture.reshape(reference_stream(), {kTweenSize}, Memory::kHost));
  for (int c = 0; c < kComponents; ++c) {
    const int scale = c == 0 ? 1 : 2;
    for_each_position(picture.view().format.plane_size(c), [&](int x, int y) {
      picture.view().set_sample(c, x, y, static_cast<int>(level_at(scale * x, scale * y)));
    });
  }
  return picture;
}

double ripples(double x, double y) {
  return 128 + 40 * std::sin(x / 9 + y / 23) + 25 * std::sin(y / 3.3 + x * x / 900) +
         25 * std::sin(x / 2.9 - y * y / 300);
}

// Takes the mean over the columns of luma from `left` to `right`.
double mean_error(const Plane& plane, const Picture& right_picture, int c, int left, int right) {
  const int scale = c == 0 ? 1 : 2;
  const Size area{(right - left) / scale, plane.view().size.height};
  double sum = 0;
  for_each_position(area, [&](int i, int y) {
    const int x = left / scale + i;
    sum += std::abs(plane.view().clamped(x, y) - right_picture.view().sample(c, x, y));
  });
  return sum / static_cast<double>(area.area());
}

void expect_copy(std::span<const Plane> planes, const Picture& picture) {
  for (int c = 0; c < kComponents; ++c)
    EXPECT_TRUE(same_planes(planes[c].view(), plane_of(picture.view(), c)));
}

TEST_P(Interpolating, FollowsAPanToThePicturesEdge) {
  const auto at = [](double time) {
    return picture_with([&](int x, int y) { return ripples(x - 9.4 * time, y); });
  };
  for (const int phase : {50, 128}) {
    const std::vector<Plane> planes = planes_between(stream(), at(0), at(1), phase);
    const Picture right = at(phase / double{kPhases});
    for (int c = 0; c < kComponents; ++c) {
      EXPECT_LT(mean_error(planes[c], right, c, 16, 80), 0.7) << phase;
      EXPECT_LT(mean_error(planes[c], right, c, 0, 4), 3) << phase;
    }
  }
}

TEST_P(Interpolating, ShowsWhatABarCoversAndUncovers) {
  const auto at = [](int left) {
    return picture_with([&](int x, int y) {
      return x >= left && x < left + 32 ? ripples(y + 70, x - left) - 30 : ripples(x, y);
    });
  };
  const std::vector<Plane> planes = planes_between(stream(), at(26), at(38), kPhases / 2);
  const Picture right = at(32);
  EXPECT_LT(mean_error(planes[0], right, 0, 40, 56), 1);
  // These bands are in one picture only. An even mix of both would be further off.
  EXPECT_LT(mean_error(planes[0], right, 0, 26, 32), 18.5);
  EXPECT_LT(mean_error(planes[0], right, 0, 64, 70), 20);
}

TEST_P(Interpolating, KeepsStillAndBlackPicturesExact) {
  Random random(1);
  const std::vector<Picture> still = moving_scene({{41, 23}, Chroma::k422, 12}, 1, random);
  expect_copy(planes_between(stream(), still[0], still[0], 77), still[0]);
  change_samples(still, [](int, int, int) { return 256; });
  expect_copy(planes_between(stream(), still[0], still[0], 128), still[0]);
}

TEST_P(Interpolating, GivesTheNearerPictureAcrossACut) {
  Random random(2);
  const std::vector<Picture> clip = moving_scene({{64, 40}, Chroma::k420, 16}, 2, random, 1);
  for (const int phase : {0, 128, 129, kPhases})
    expect_copy(planes_between(stream(), clip[0], clip[1], phase), clip[phase > 128 ? 1 : 0]);
}

TEST(Interpolator, RefusesPicturesThatWereNotSearched) {
  const Picture picture = picture_with(ripples);
  const PictureView& view = picture.view();
  EXPECT_FALSE(Interpolator(reference_stream()).between(view, view, 1, view).ok());
}

using InterpolatorBackends = OnTarget;

TEST_P(InterpolatorBackends, MatchTheReference) {
  Random random(3);
  for (const Size size : {Size{1, 1}, {2, 6}, {9, 3}, {33, 18}, {47, 41}, {70, 27}, {267, 17}}) {
    const std::vector<Picture> clip = moving_scene(any_format(size, random), 3, random);
    // Clipping makes the hard edges at which the filter overshoots.
    const int middle = 1 << (clip[0].view().format.bit_depth - 1);
    change_samples(clip, [&](int sample, int, int) { return 3 * sample - 2 * middle; });
    const int phase = random.between(1, kPhases - 1);
    EXPECT_TRUE(same_cycles(planes_between(stream(), clip[0], clip[2], phase),
                            planes_between(reference_stream(), clip[0], clip[2], phase)))
        << describe(clip[0].view().format);
  }
}

WB_TEST_ON(Interpolating, backends());
WB_TEST_ON(InterpolatorBackends, fast_targets());

}  // namespace
}  // namespace wavebrook::test
