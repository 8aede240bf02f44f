#include <cmath>

#include "kernels/deinterlace/combing.h"
#include "tests/support/filter_cycles.h"
#include "tests/support/moving_scene.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

using FastRestoration = OnTarget;
using RestorationOnBackend = OnTarget;

TEST_P(FastRestoration, TemporalFiltersMatchTheReferenceAtAnySizeDepthAndPlaceInAClip) {
  Random random(1);
  std::vector<Size> sizes = random.some_of(rounds(16), awkward_sizes());
  sizes.insert(sizes.end(), {{1, 1}, {2, 2}, {70, 67}, {270, 34}, {64, 64}});
  for (const Size size : sizes) {
    const std::vector<Picture> clip =
        moving_scene(any_format(size, random), random.pick({1, 2, 7, 7, 7}), random,
                     random.pick({2, 5, 99, 99}));
    add_noise(clip, random.pick({0, 3, 12, 40}), random);
    const int frame = random.one_in(2) ? static_cast<int>(clip.size()) / 2
                                       : random.between(0, static_cast<int>(clip.size()) - 1);
    const Scan scan = any_scan(random);
    for (const std::string filter :
         {random.pick({"denoise", "denoise", "denoise=9.5", "denoise=64"}),
          random.pick({"deinterlace-mc", "deinterlace-mc=field", "progressive"}), "ivtc",
          "fps=60"}) {
      ASSERT_TRUE(same_cycles(cycle_of(stream(), filter, clip, frame, scan),
                              cycle_of(reference_stream(), filter, clip, frame, scan)))
          << filter;
    }
  }
}

TEST_P(FastRestoration, ScalingMatchesTheReferenceBetweenAnySizes) {
  Random random(2);
  for (const Size size : awkward_sizes()) {
    const Picture picture = patchwork(any_format(size, random), random);
    const std::string filter = fmt::format(
        "scale={}x{}", random.between(1, random.one_in(9) ? 600 : 50), random.between(1, 30));
    const Scan scan = any_scan(random);
    const Siting siting{random.between(0, 1), random.between(0, 2)};
    ASSERT_TRUE(same_cycles(cycle_of(stream(), filter, {&picture, 1}, 0, scan, siting),
                            cycle_of(reference_stream(), filter, {&picture, 1}, 0, scan, siting)))
        << filter;
  }
}

TEST_P(FastRestoration, FieldMeasuresMatchTheReference) {
  Random random(3);
  for (const Size size : awkward_sizes()) {
    const Plane plane = patchwork_plane({size, random.pick({8, 10, 16})}, random);
    const auto sums_on = [&](Stream& on) {
      const GuardedPlane frame(on, plane.view());
      const AnyPlane top = field_of(frame, 0), bottom = field_of(frame, 1);
      const FieldPairs pairs{
          {{FieldPair::Measure::kCombing, top, bottom, 16},
           {FieldPair::Measure::kDifference, top, bottom, 8}},
          2,
          {divide_up(size.width, FieldPair::kBlockWidth), divide_up(size.height, 32)}};
      const auto count = static_cast<size_t>(pairs.count * pairs.blocks.area());
      Buffer sums;
      must(on.reserve(sums, count * sizeof(uint32_t), Memory::kHost));
      measure_fields(on, pairs, sums.data<uint32_t>());
      must(on.wait());
      return std::vector(sums.data<uint32_t>(), sums.data<uint32_t>() + count);
    };
    ASSERT_EQ(sums_on(stream()), sums_on(reference_stream()));
  }
}

TEST_P(RestorationOnBackend, AligningUndoesAFractionalMotion) {
  constexpr Size kSize = {112, 96};
  const Plane still = waves(kSize, {0, 0});
  const GuardedPlane own(stream(), still.view());
  for (const Shift by : {Shift{3, -2}, Shift{-45, 20}, Shift{100, 61}}) {
    const GuardedPlane moved(stream(), waves(kSize, by).view());
    Aligner aligner(stream(), 2);
    must(aligner.find_motion({{own, moved}, 2}));
    const PlaneView<int16_t> aligned = must(aligner.align({{own, moved}, 2}, 0, Chroma::k420))[1];
    const Plane result = host_plane({kSize, 16});
    copy_plane(stream(),
               {{kSize, 16}, reinterpret_cast<uint8_t*>(aligned.data), 2 * aligned.stride},
               result.view());
    must(stream().wait());
    double error = 0;
    for_each_position({32, 32}, [&](int i, int j) {
      error += std::abs(result.view().clamped(32 + i, 32 + j) / 64.0 -
                        still.view().clamped(32 + i, 32 + j)) /
               (32 * 32);
    });
    EXPECT_LT(error, 1.2) << by.dx << ", " << by.dy;
  }
}

TEST_P(RestorationOnBackend, AStillPictureComesOutExact) {
  Random random(5);
  const Picture picture = patchwork({{70, 42}, Chroma::k420, 16}, random);
  std::vector<Picture> clip;
  while (clip.size() < 5)
    clip.push_back(copy_to(reference_stream(), picture.view(), Memory::kHost));
  for (const std::string filter :
       {"denoise", "deinterlace-mc=field", "ivtc", "scale=70x42", "crop=70x42"}) {
    const std::vector<Plane> planes =
        cycle_of(stream(), filter, clip, filter == "ivtc" ? 0 : 2, Scan::kTopFieldFirst);
    for (size_t i = 0; i < planes.size(); ++i)
      EXPECT_TRUE(same_planes(planes[i].view(), plane_of(picture.view(), i % kComponents)))
          << filter;
  }
}

TEST_P(RestorationOnBackend, DenoisingAndScalingKeepTheFieldsApart) {
  Random random(7);
  const std::vector<Picture> clip = moving_scene({{48, 40}}, 3, random);
  change_samples(clip, [](int sample, int /*x*/, int y) { return y % 2 == 0 ? sample : 77; });
  for (const std::string filter : {"denoise=20", "scale=30x28", "scale=64x100"}) {
    for (const Plane& plane : cycle_of(stream(), filter, clip, 1, Scan::kTopFieldFirst)) {
      const AnyPlane bottom = field_of(plane.view(), 1);
      EXPECT_TRUE(
          same_planes(bottom, plane_with(bottom, [](int /*x*/, int /*y*/) { return 77; }).view()))
          << filter;
    }
  }
}

WB_TEST_ON(FastRestoration, fast_targets());
WB_TEST_ON(RestorationOnBackend, backends());

}  // namespace
}  // namespace wavebrook::test
