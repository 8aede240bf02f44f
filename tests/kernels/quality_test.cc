#include "kernels/quality/quality.h"

#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

using FastQuality = OnTarget;

TEST_P(FastQuality, MatchesTheReference) {
  QualityMeter meter(stream());
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random(seed);
    const PictureFormat format =
        random.format(seed % 3 == 0 ? Size{280, 280} : Size{40, 20}, {8, 10, 16});
    const Picture a = patchwork(format, random);
    const Picture b = patchwork(format, random);
    ASSERT_TRUE(must(meter.sum(copy_to(stream(), a.view(), Memory::kDevice).view(),
                               copy_to(stream(), b.view(), Memory::kDevice).view())) ==
                must(QualityMeter(reference_stream()).sum(a.view(), b.view())))
        << "seed " << seed;
  }
}

TEST_P(FastQuality, OneWrongSampleInTheLastCornerIsNotExact) {
  Random random(1);
  const Picture a = patchwork({{33, 13}, Chroma::k444, 8}, random);
  const Picture before = copy_to(stream(), a.view(), Memory::kDevice);
  QualityMeter meter(stream());
  const Quality same = must(meter.measure(before.view(), before.view()));
  EXPECT_TRUE(same.is_exact());
  EXPECT_EQ(same.ssim(), 1.0);

  a.view().set_sample(2, 32, 12, a.view().sample(2, 32, 12) ^ 1);
  const Quality changed =
      must(meter.measure(before.view(), copy_to(stream(), a.view(), Memory::kDevice).view()));
  EXPECT_FALSE(changed.is_exact());
  EXPECT_NEAR(changed.psnr(), 79.2266, 0.0001);  // 10 log10(255^2 * 3 * 33 * 13)
}

WB_TEST_ON(FastQuality, fast_targets());

}  // namespace
}  // namespace wavebrook::test
