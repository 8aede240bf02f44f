#include "kernels/denoise/denoise.h"

#include <cmath>
#include <numeric>

#include "tests/support/filter_cycles.h"

namespace wavebrook::test {
namespace {

constexpr Size kNoisySize = {96, 80};
constexpr int kMiddleFrame = 3;

// Returns waves that drift in all three planes, with noise that is smeared over `smear` samples.
std::vector<Picture> drifting_waves(int sigma, int smear = 1) {
  Random random(4);
  std::vector<Picture> clip(2 * kMiddleFrame + 1);
  for (int i = 0; i < std::ssize(clip); ++i) {
    must(clip[i].reshape(reference_stream(), {kNoisySize, Chroma::k444}, Memory::kHost));
    const Plane moved = waves(kNoisySize, {static_cast<int16_t>(5 * (i - kMiddleFrame)), 0});
    for (int c = 0; c < kComponents; ++c)
      copy_plane(reference_stream(), moved.view(), plane_of(clip[i].view(), c));
  }
  std::vector<int> latest(smear);
  change_samples(clip, [&](int sample, int x, int /*y*/) {
    latest[x % smear] =
        random.between(-500, 500) + random.between(-500, 500) + random.between(-500, 500);
    const double sum = std::accumulate(latest.begin(), latest.end(), 0);
    return sample + static_cast<int>(std::lround(sigma * sum / (500 * std::sqrt(smear))));
  });
  return clip;
}

class Denoising : public OnTarget {
 protected:
  // Returns the root mean square error that a filter leaves in one plane of the middle picture.
  double error_after(const std::string& filter, std::span<const Picture> clip, int component = 0) {
    const std::vector<Plane> planes = cycle_of(stream(), filter, clip, kMiddleFrame);
    const Plane clean = waves(kNoisySize, {0, 0});
    double sum = 0;
    for_each_position(kNoisySize, [&](int x, int y) {
      sum += std::pow(planes[component].view().clamped(x, y) - clean.view().clamped(x, y), 2);
    });
    return std::sqrt(sum / static_cast<double>(kNoisySize.area()));
  }

  // The first of the frames is the one that is measured, and the others count as later ones.
  std::array<double, kComponents> noise_in(std::span<const Picture> clip,
                                           std::initializer_list<int> frames) {
    DenoiseInput input{.chroma = Chroma::k444};
    std::deque<GuardedPlane> planes;
    AnyPlane outputs[kComponents];
    for (int c = 0; c < kComponents; ++c) {
      PlaneSet& set = input.planes[c];
      for (const int frame : frames)
        set.at[set.count++] = planes.emplace_back(stream(), plane_of(clip[frame].view(), c));
      outputs[c] = planes.emplace_back(stream(), PlaneFormat{kNoisySize, 8});
    }
    Denoiser denoiser(stream(), std::nullopt);
    must(denoiser.denoise(input, outputs));
    return must(denoiser.measured_noise());
  }
};

TEST_P(Denoising, FindsTheNoiseAndRemovesMostOfIt) {
  for (const int sigma : {4, 20}) {
    const std::vector<Picture> clip = drifting_waves(sigma);
    EXPECT_NEAR(error_after("denoise=0", clip), sigma, 0.05 * sigma);
    const double when_told = error_after(fmt::format("denoise={}", sigma), clip);
    EXPECT_LT(when_told, 0.3 * sigma);
    EXPECT_NEAR(error_after("denoise", clip), when_told, 0.1 * when_told);
  }
}

TEST_P(Denoising, RemovesSmearedNoiseBetterThanIfItWereWhite) {
  const std::vector<Picture> clip = drifting_waves(5, 8);
  EXPECT_LT(error_after("denoise", clip, 1), 0.7 * error_after("denoise=5", clip, 1));
}

TEST_P(Denoising, ChromaMayHaveAStrengthOfItsOwn) {
  const std::vector<Picture> clip = drifting_waves(8);
  EXPECT_GT(error_after("denoise=0:8", clip, 0), 7);
  EXPECT_LT(error_after("denoise=0:8", clip, 2), 3);
}

TEST_P(Denoising, WideBordersWithLittleNoiseAreNotMeasured) {
  const std::vector<Picture> clip = drifting_waves(8);
  Random random(5);
  change_samples(clip, [&](int sample, int x, int y) {
    const bool is_border = x < 14 || x >= 82 || y < 18 || y >= 62;
    return is_border ? random.between(15, 17) : sample;
  });
  for (const double sigma : noise_in(clip, {3, 2, 4})) EXPECT_NEAR(sigma, 8, 1.5);
}

TEST_P(Denoising, NoiseIsMeasuredDespiteRepeatedOrMissingNeighbours) {
  const std::vector<Picture> clip = drifting_waves(8);
  EXPECT_NEAR(noise_in(clip, {3, 3, 3, 4, 5})[0], 8, 1.5);
  EXPECT_NEAR(noise_in(clip, {3, 4})[0], 8, 1.5);
  EXPECT_NEAR(noise_in(clip, {3})[0], 8, 1.5);
}

TEST_P(Denoising, FlickerIsNoNoise) {
  const std::vector<Picture> clip = drifting_waves(1);
  change_samples({&clip[kMiddleFrame], 1},
                 [](int sample, int /*x*/, int /*y*/) { return sample + 4; });
  EXPECT_LT(noise_in(clip, {3, 2, 4})[0], 2.5);
}

WB_TEST_ON(Denoising, backends());

}  // namespace
}  // namespace wavebrook::test
