#include <cmath>

#include "tests/support/filter_cycles.h"

namespace wavebrook::test {
namespace {

using Denoising = OnTarget;

TEST_P(Denoising, FindsTheNoiseAndRemovesMostOfIt) {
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

WB_TEST_ON(Denoising, backends());

}  // namespace
}  // namespace wavebrook::test
