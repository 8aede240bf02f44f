#include <cmath>

#include "codec/filters/chain.h"
#include "kernels/deinterlace/combing.h"
#include "kernels/denoise/denoise.h"
#include "tests/support/moving_scene.h"
#include "tests/support/planes.h"

namespace wavebrook::test {
namespace {

using FastRestoration = OnTarget;
using RestorationOnBackend = OnTarget;

class GuardedPicture {
 public:
  GuardedPicture(Stream& stream, const PictureFormat& format) : view_{format, Memory::kDevice} {
    for (int c = 0; c < kComponents; ++c) {
      const AnyPlane& plane =
          planes_.emplace_back(stream, PlaneFormat{format.plane_size(c), format.bit_depth});
      view_.planes[c] = plane.data;
      view_.strides[c] = plane.stride;
    }
  }

  const PictureView& view() const { return view_; }
  void read_into(std::vector<Plane>& planes) const {
    for (const GuardedPlane& plane : planes_) planes.push_back(plane.read());
  }

 private:
  std::deque<GuardedPlane> planes_;
  PictureView view_;
};

// The planes that a filter makes of the cycle that starts at one frame of a clip.
std::vector<Plane> cycle_of(Stream& stream, const std::string& name, std::span<const Picture> clip,
                            int first, Scan scan = Scan::kProgressive, Siting siting = {}) {
  const FilterPointer filter = must(Filters::parse(name)).list[0];
  VideoFormat video{.picture = clip[0].view().format, .scan = scan};
  std::deque<GuardedPicture> inputs, outputs;
  for (const Picture& picture : clip)
    copy_picture(stream, picture.view(), inputs.emplace_back(stream, video.picture).view());
  std::vector<PictureView> window;
  for (int i = first - filter->reach(); i < first + filter->cycle().in + filter->reach(); ++i)
    window.push_back(inputs[std::clamp<size_t>(std::max(i, 0), 0, clip.size() - 1)].view());
  const FilterWork work = must(filter->start({stream, video, siting, ignore_notice}));
  filter->change_format(video, ignore_notice);
  must(work({window, filter->reach(), scan}, [&] {
    return Result<PictureView>(outputs.emplace_back(stream, video.picture).view());
  }));
  std::vector<Plane> planes;
  for (const GuardedPicture& output : outputs) output.read_into(planes);
  return planes;
}

testing::AssertionResult same_cycles(std::span<const Plane> actual,
                                     std::span<const Plane> expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << "the number of frames differs";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (auto same = same_planes(actual[i].view(), expected[i].view()); !same)
      return same << " in plane " << i;
  }
  return testing::AssertionSuccess();
}

template <class Change>
void change_samples(std::span<const Picture> clip, Change change) {
  for (const Picture& picture : clip) {
    for (int c = 0; c < kComponents; ++c) {
      const AnyPlane plane = plane_of(picture.view(), c);
      for_each_position(plane.size, [&](int x, int y) {
        plane.set_sample(
            x, y, std::clamp(change(plane.clamped(x, y), x, y), 0, (1 << plane.bit_depth) - 1));
      });
    }
  }
}

// Twelve even throws are nearly normal.
void add_noise(std::span<const Picture> clip, int sigma, Random& random) {
  const int scale = sigma << (clip[0].view().format.bit_depth - 8);
  change_samples(clip, [&](int sample, int /*x*/, int /*y*/) {
    int sum = 0;
    for (int i = 0; i < 12; ++i) sum += random.between(-500, 500);
    return sample + static_cast<int>(std::lround(sum * scale / 1000.0));
  });
}

PictureFormat any_format(Size size, Random& random) {
  return {size, random.pick({Chroma::k420, Chroma::k420, Chroma::k422, Chroma::k444}),
          random.pick({8, 8, 10, 16})};
}

Scan any_scan(Random& random) { return static_cast<Scan>(random.between(0, 2)); }

// A smooth pattern that has moved by these many eighths of a sample.
Plane waves(Size size, Shift by) {
  return plane_with({size}, [&](int x, int y) {
    const double u = x - by.dx / 8.0, v = y - by.dy / 8.0;
    return std::lround(128 + 50 * std::sin(u / 19) * std::cos(v / 14) +
                       15 * std::sin(u / 3.1 + v / 17) + 15 * std::sin(v / 2.7 - u / 23) +
                       30 * std::sin(u * v / 700));
  });
}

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
          random.pick({"deinterlace-mc", "deinterlace-mc=field"}), "ivtc"}) {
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
    ASSERT_TRUE(matches_reference(stream(), [&](Stream& on) {
      const GuardedPlane frame(on, plane.view());
      const GuardedPlane sums(on, PlaneFormat{{2, 1}, 64});
      const AnyPlane top = field_of(frame, 0), bottom = field_of(frame, 1);
      measure_fields(on,
                     {{{FieldPair::Measure::kCombing, top, bottom},
                       {FieldPair::Measure::kDifference, top, bottom}},
                      2},
                     static_cast<const AnyPlane&>(sums).as<uint64_t>().data);
      return sums.read();
    }));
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

TEST_P(RestorationOnBackend, DenoisingFindsTheNoiseAndRemovesMostOfIt) {
  Random random(4);
  for (const int sigma : {4, 20}) {
    std::vector<Picture> clip(7);
    for (int i = 0; i < 7; ++i) {
      must(clip[i].reshape(reference_stream(), {{96, 80}}, Memory::kHost));
      copy_plane(reference_stream(), waves({96, 80}, {static_cast<int16_t>(5 * (i - 3)), 0}).view(),
                 plane_of(clip[i].view(), 0));
    }
    add_noise(clip, sigma, random);
    const Plane clean = waves({96, 80}, {0, 0});
    const auto noise_after = [&](const std::string& filter) {
      const std::vector<Plane> planes = cycle_of(stream(), filter, clip, 3);
      double sum = 0;
      for_each_position({96, 80}, [&](int x, int y) {
        sum += std::pow(planes[0].view().clamped(x, y) - clean.view().clamped(x, y), 2);
      });
      return std::sqrt(sum / (96 * 80));
    };
    EXPECT_NEAR(noise_after("denoise=0"), sigma, 0.05 * sigma);
    const double when_told = noise_after(fmt::format("denoise={}", sigma));
    EXPECT_LT(when_told, 0.3 * sigma);
    EXPECT_NEAR(noise_after("denoise"), when_told, 0.1 * when_told);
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

TEST_P(RestorationOnBackend, DeinterlacingKeepsAStillAreaExactBesideMotion) {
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
