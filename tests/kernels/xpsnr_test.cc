#include "kernels/xpsnr/xpsnr.h"

#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

// Calm and busy patches, as this expression of FFmpeg's geq filter draws them in every plane:
// (mod(X*Y+7*N*X,64)*mod(floor(X/48)+floor(Y/40),2)+mod(X,5)+N)*SCALE, and +mod(X+2*Y,3) with
// errors.
Picture pattern(Stream& stream, const PictureFormat& format, int frame, bool has_errors) {
  Picture picture;
  must(picture.reshape(reference_stream(), format, Memory::kHost));
  for (int c = 0; c < kComponents; ++c) {
    for_each_position(format.plane_size(c), [&](int x, int y) {
      const int value = (x * y + 7 * frame * x) % 64 * ((x / 48 + y / 40) % 2) + x % 5 + frame;
      picture.view().set_sample(
          c, x, y, (value << (format.bit_depth - 7)) + (has_errors ? (x + 2 * y) % 3 : 0));
    });
  }
  return copy_to(stream, picture.view(), Memory::kDevice);
}

// The answers are those of FFmpeg 9's xpsnr filter, with the source as its first input. Above 8
// bits it misreads rows that are padded, so those widths are multiples of 64.
TEST(Xpsnr, IsFfmpegs) {
  struct Case {
    PictureFormat format;
    double frame_rate, luma, chroma;
  };
  const Case cases[] = {
      {{{176, 144}, Chroma::k420, 8}, 25, 40.8210, 40.8214},
      {{{768, 486}, Chroma::k422, 10}, 60, 58.9652, 58.9660},
      {{{2058, 1160}, Chroma::k420, 8}, 25, 50.1595, 50.1595},
      {{{2112, 1130}, Chroma::k444, 12}, 50, 74.7256, 74.7256},
      {{{40, 30}, Chroma::k420, 8}, 25, 45.9123, 45.9123},
  };
  const auto cpu = must(Stream::open({Backend::kCpu}));
  for (const auto& [format, frame_rate, luma, chroma] : cases) {
    XpsnrMeter meter(*cpu, frame_rate);
    Xpsnr all;
    for (int frame = 0; frame < 3; ++frame)
      all += must(meter.measure(pattern(*cpu, format, frame, false).view(),
                                pattern(*cpu, format, frame, true).view()));
    EXPECT_NEAR(all.of(0), luma, 0.001) << describe(format);
    EXPECT_NEAR(all.of(2), chroma, 0.001) << describe(format);
  }
}

using FastXpsnr = OnTarget;

TEST_P(FastXpsnr, MatchesTheReference) {
  for (int seed = 0; seed < rounds(12); ++seed) {
    Random random(seed);
    const PictureFormat format =
        random.format(seed % 3 == 0 ? Size{40, 20} : Size{200, 150}, {8, 10, 16});
    const double frame_rate = random.pick({25, 50});
    XpsnrMeter meter(stream(), frame_rate), reference(reference_stream(), frame_rate);
    for (int frame = 0; frame < 3; ++frame) {
      const Picture a = patchwork(format, random);
      const Picture b = patchwork(format, random);
      ASSERT_TRUE(
          std::ranges::equal(must(meter.sum(copy_to(stream(), a.view(), Memory::kDevice).view(),
                                            copy_to(stream(), b.view(), Memory::kDevice).view())),
                             must(reference.sum(a.view(), b.view()))))
          << "seed " << seed;
    }
  }
}

// A picture above HD would take the reference too long, so a small one gets such a grid.
TEST_P(FastXpsnr, CellsOfFourMatchTheReference) {
  for (int seed = 0; seed < rounds(10); ++seed) {
    Random random(seed);
    const PictureFormat format{
        {random.between(50, 200), random.between(50, 100)}, Chroma::k444, random.pick({8, 16})};
    XpsnrGrid grid(format);
    grid.cell = 2;
    grid.side = 72;
    grid.blocks = {divide_up(format.size.width, grid.side),
                   divide_up(format.size.height, grid.side)};
    const Picture pictures[] = {patchwork(format, random), patchwork(format, random)};
    const auto sums_on = [&](Stream& device) {
      const Picture a = copy_to(device, pictures[0].view(), Memory::kDevice);
      const Picture b = copy_to(device, pictures[1].view(), Memory::kDevice);
      const Buffer sums =
          must(device.allocate(sizeof(XpsnrSums) * grid.blocks.area(), Memory::kDevice));
      XpsnrJob job{.grid = grid,
                   .earlier = {plane_of(b.view(), 1), plane_of(b.view(), 2)},
                   .earlier_taps = {-2, 1},
                   .sums = sums.data<XpsnrSums>()};
      for (int c = 0; c < kComponents; ++c) {
        job.source[c] = plane_of(a.view(), c);
        job.decoded[c] = plane_of(b.view(), c);
      }
      sum_xpsnr_blocks(device, job);
      return download(device, sums.data(), sums.size());
    };
    ASSERT_TRUE(same_bytes(sums_on(stream()), sums_on(reference_stream()))) << "seed " << seed;
  }
}

WB_TEST_ON(FastXpsnr, fast_targets());

}  // namespace
}  // namespace wavebrook::test
