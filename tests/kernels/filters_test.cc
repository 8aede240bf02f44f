#include "codec/filters/chain.h"
#include "kernels/morphology/morphology.h"

#include "codec/jobs/study/opencv.h"
#include "codec/library/array_kernels.h"
#include "kernels/deinterlace/deinterlace.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

using FastFilter = OnTarget;
using FilterOnBackend = OnTarget;

Plane filtered(Stream& stream, const AnyPlane& plane, const std::string& filter) {
  const GuardedPlane from(stream, plane);
  const GuardedPlane to(stream, PlaneFormat(plane));
  dynamic_cast<const PlaneFilter&>(*must(Filters::parse(filter)).list[0])
      .apply(stream, {{&static_cast<const AnyPlane&>(from), 1}}, to);
  return to.read();
}

Plane deinterlaced(Stream& stream, const FieldSource& source) {
  const GuardedPlane previous(stream, source.previous);
  const GuardedPlane frame(stream, source.frame);
  const GuardedPlane next(stream, source.next);
  const GuardedPlane to(stream, PlaneFormat(source.frame));
  const bool is_alone = source.is_alone();
  deinterlace(stream,
              {is_alone ? frame : previous, frame, is_alone ? frame : next, source.kept_parity,
               source.is_second},
              to);
  return to.read();
}

TEST_P(FastFilter, MedianAndMorphologyMatchTheReferenceAtEverySmallSize) {
  Random random(1);
  for (const Size size : awkward_sizes()) {
    const Plane plane = patchwork_plane({size, random.pick({8, 8, 10, 16})}, random);
    const int side = random.one_in(3) ? 3 : 2 * random.between(0, kMaxMorphologySide / 2) + 1;
    for (const std::string& filter :
         {fmt::format("median={}", random.pick({3, 5, 7})),
          fmt::format("{}={}", random.pick({"dilate", "erode"}), side)}) {
      ASSERT_TRUE(matches_reference(stream(), [&](Stream& on) {
        return filtered(on, plane.view(), filter);
      })) << filter;
    }
  }
}

void expect_packed_like_planar(Stream& stream) {
  Random random(5);
  library::ArrayKernels kernels(stream), reference(reference_stream());
  for (const Size size : awkward_sizes()) {
    const int channels = random.between(2, 5), bits = random.pick({8, 16});
    const std::string name = random.pick({"median", "dilate", "erode", "scale"});
    const int side = 2 * random.between(1, name == "median" ? 3 : 15) + 1;
    const Size result = name == "scale" ? Size{random.between(1, 70), random.between(1, 40)} : size;
    const auto run = [&](library::ArrayKernels& on, const StridedArray& from,
                         const StridedArray& to) {
      must(name == "scale" ? on.scale(from, to) : on.filter(name, side, from, to));
    };
    const auto pixels_of = [&](const AnyPlane& plane) {
      return StridedArray{plane.data,
                          bits / 8,
                          false,
                          {plane.size.width / channels, plane.size.height},
                          channels,
                          plane.stride,
                          channels * bits / 8,
                          bits / 8};
    };
    const Plane picture = patchwork_plane({{size.width * channels, size.height}, bits}, random);
    const Plane expected = host_plane({{result.width * channels, result.height}, bits});
    for (int c = 0; c < channels; ++c)
      run(reference, pixels_of(picture.view()).channel(c), pixels_of(expected.view()).channel(c));
    const GuardedPlane from(stream, picture.view());
    const GuardedPlane to(stream, PlaneFormat(expected.view()));
    run(kernels, pixels_of(from), pixels_of(to));
    ASSERT_TRUE(same_planes(to.read().view(), expected.view()))
        << name << ", " << channels << " channels";
  }
}

TEST_P(FastFilter, PackedPixelsGiveWhatEachChannelGivesAlone) {
  expect_packed_like_planar(stream());
}
TEST(ReferenceFilter, PackedPixelsGiveWhatEachChannelGivesAlone) {
  expect_packed_like_planar(reference_stream());
}

TEST_P(FilterOnBackend, MedianAndMorphologyGiveOpenCvsAnswers) {
  Random random(2);
  for (const int bits : {8, 16}) {
    const Plane plane = patchwork_plane({{301, 45}, bits}, random);
    const Plane expected = host_plane(plane.view());
    const cv::Mat from = mat_over(plane.view());
    // OpenCV has no 7x7 median of 16 bits.
    for (int side = 3; side <= (bits == 8 ? 7 : 5); side += 2) {
      cv::medianBlur(from, mat_over(expected.view()), side);
      EXPECT_TRUE(
          same_planes(filtered(stream(), plane.view(), fmt::format("median={}", side)).view(),
                      expected.view()));
    }
    for (int side = 1; side <= kMaxMorphologySide; side += 2) {
      const bool dilates = (side + bits / 4) % 4 == 1;
      cv::morphologyEx(from, mat_over(expected.view()),
                       dilates ? cv::MORPH_DILATE : cv::MORPH_ERODE,
                       cv::Mat::ones(side, side, CV_8U), {-1, -1}, 1, cv::BORDER_REPLICATE);
      EXPECT_TRUE(same_planes(
          filtered(stream(), plane.view(), fmt::format("{}={}", dilates ? "dilate" : "erode", side))
              .view(),
          expected.view()))
          << "side " << side;
    }
  }
}

TEST_P(FilterOnBackend, EveryOrientationGivesOpenCvsAnswerAtEverySmallSize) {
  Random random(9);
  for (const Size size : awkward_sizes()) {
    const Plane plane = patchwork_plane({size, random.pick({8, 10})}, random);
    const Orientation how{random.one_in(2), random.one_in(2), random.one_in(2)};
    const Plane expected = host_plane({how.of(size), plane.view().bit_depth});
    const cv::Mat target = mat_over(expected.view());
    how.transposes ? cv::transpose(mat_over(plane.view()), target)
                   : mat_over(plane.view()).copyTo(target);
    if (how.flips_across) cv::flip(target, target, 1);
    if (how.flips_down) cv::flip(target, target, 0);
    const GuardedPlane from(stream(), plane.view());
    const GuardedPlane to(stream(), PlaneFormat(expected.view()));
    orient(stream(), from, to, how);
    ASSERT_TRUE(same_planes(to.read().view(), expected.view()));
  }
}

TEST_P(FastFilter, DeinterlacingMatchesTheReferenceAtEverySmallSize) {
  Random random(3);
  for (const Size size : awkward_sizes()) {
    const PlaneFormat format{size, random.pick({8, 8, 10, 16})};
    const Plane frame = patchwork_plane(format, random);
    // From nearly still to unrelated, so that each of the formula's limits gets to apply.
    const int changes = (1 << random.between(1, format.bit_depth)) - 1;
    const auto changed = [&](int x, int y) {
      return frame.view().sample(x, y) ^ random.between(0, changes);
    };
    const Plane previous = plane_with(format, changed);
    const Plane next = plane_with(format, changed);
    FieldSource source{previous.view(), frame.view(), next.view(), random.between(0, 1),
                       random.one_in(2)};
    if (random.one_in(8)) source.previous = source.next = source.frame;
    ASSERT_TRUE(matches_reference(stream(), [&](Stream& on) { return deinterlaced(on, source); }));
  }
}

TEST_P(FilterOnBackend, DeinterlacingLeavesAStillPictureExact) {
  Random random(4);
  const Plane frame = patchwork_plane({{70, 41}, 10}, random);
  const Plane same = must(Plane::copy_of(reference_stream(), frame.view(), Memory::kHost));
  for (const int parity : {0, 1}) {
    const FieldSource source{same.view(), frame.view(), same.view(), parity, parity == 1};
    EXPECT_TRUE(same_planes(deinterlaced(stream(), source).view(), frame.view()));
  }
}

TEST_P(FilterOnBackend, DeinterlacingRemovesTheCombOfAMovingEdge) {
  const PlaneFormat format{{64, 12}};
  const auto at_field = [](int x, int field) { return x < 20 + 5 * field ? 200 : 30; };
  const auto frame = [&](int n) {
    return plane_with(format, [&](int x, int y) { return at_field(x, 2 * n + y % 2); });
  };
  const Plane frames[] = {frame(0), frame(1), frame(2)};
  for (const int parity : {0, 1}) {
    const Plane expected =
        plane_with(format, [&](int x, int /*y*/) { return at_field(x, 2 + parity); });
    const FieldSource moving{frames[0].view(), frames[1].view(), frames[2].view(), parity,
                             parity == 1};
    EXPECT_TRUE(same_planes(deinterlaced(stream(), moving).view(), expected.view()));
    const FieldSource alone{frames[1].view(), frames[1].view(), frames[1].view(), parity,
                            parity == 1};
    EXPECT_TRUE(same_planes(deinterlaced(stream(), alone).view(), expected.view()));
  }
}

WB_TEST_ON(FastFilter, fast_targets());
WB_TEST_ON(FilterOnBackend, backends());

}  // namespace
}  // namespace wavebrook::test
