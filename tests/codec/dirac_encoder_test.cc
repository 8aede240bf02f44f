#include <gmock/gmock.h>

#include "codec/dirac/gop.h"
#include "tests/support/long_gop.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

dirac::Settings random_settings(Random& random) {
  dirac::Settings settings{.index = random.pick({0, 4, 14, 14, 26, 40, 60}),
                           .gop = random.pick({2, 3, 6, 48}),
                           .effort = random.between(1, dirac::kMostEffort)};
  if (random.one_in(3)) {
    settings.wavelet = random.pick({Wavelet::kDeslauriersDubuc97, Wavelet::kLeGall53,
                                    Wavelet::kDeslauriersDubuc137, Wavelet::kHaar,
                                    Wavelet::kHaarWithShift, Wavelet::kFidelity});
    settings.depth = random.between(1, dirac::kMostDepth);
  }
  return settings;
}

using DiracEncoder = OnTarget;

TEST_P(DiracEncoder, GivesTheBytesOfTheReference) {
  for (int seed = 0; seed < rounds(8); ++seed) {
    Random random(seed);
    // Only a wide picture has quarter samples.
    PictureFormat format = random.format({150, 80}, {8});
    if (seed % 2 == 0) format.size = {random.pick({352, 384, 418}), 2 * random.between(1, 26)};
    dirac::Settings settings = random_settings(random);
    if (random.one_in(5)) settings.bitrate = format.samples() * 20;
    const std::vector<Picture> frames = moving_scene(format, random.between(2, 5), random);
    ASSERT_TRUE(same_bytes(encode_dirac(stream(), settings, frames).bytes,
                           encode_dirac(reference_stream(), settings, frames).bytes))
        << "seed " << seed;
  }
}

WB_TEST_ON(DiracEncoder, fast_targets());

class DiracAgreement : public testing::Test, protected Shell {
 protected:
  // Our decoder must give the encoder's own pictures, and FFmpeg those of our decoder.
  Decoded check(const dirac::Settings& settings, std::span<const Picture> frames) const {
    const DiracStream coded = encode_dirac(*cpu_, settings, frames);
    Decoded decoded = must(decode_dirac(*cpu_, coded.bytes));
    EXPECT_THAT(decoded.damage, testing::IsEmpty());
    EXPECT_EQ(decoded.frames.size(), frames.size());
    for (const auto& [frame, bytes] : coded.references)
      EXPECT_TRUE(same_bytes(decoded.frames.at(frame), bytes)) << "frame " << frame;
    for (size_t i = 0; i < frames.size() && settings.is_lossless(); ++i)
      EXPECT_TRUE(same_bytes(decoded.frames.at(i), planar_bytes(frames[i].view())));
    EXPECT_THAT(breaches_in(coded.bytes), testing::IsEmpty());
    const dirac::Plan plan = must(dirac::make_plan({.picture = frames[0].view().format}, settings));
    if (!plan.notices.empty() && plan.notices.back().ends_with("reads it")) return decoded;
    write("ours.drc", coded.bytes);
    EXPECT_TRUE(same_bytes(ffmpeg_decode("ours.drc"), decoded.joined()));
    return decoded;
  }

  std::unique_ptr<Stream> cpu_ = must(Stream::open({Backend::kCpu}));
};

TEST_F(DiracAgreement, HoldsForAnySizeAndSettings) {
  constexpr int kWidths[] = {176, 352, 720, 854, 1366};
  for (int seed = 0; seed < rounds(30) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    PictureFormat format = random.format({random.pick({100, 700}), 120}, {8});
    if (seed % 2 == 0) format.size.width = kWidths[seed / 2 % std::size(kWidths)];
    check(random_settings(random), moving_scene(format, random.between(1, 9), random));
  }
}

TEST_F(DiracAgreement, HoldsForLongGopsAndForCuts) {
  Random random(1);
  for (const int scene : {1, 2, 7, 23, 1000}) {
    SCOPED_TRACE(scene);
    check({.gop = scene == 1000 ? 70 : 48, .effort = 1},
          moving_scene({{96, 48}}, 105, random, scene));
  }
}

TEST_F(DiracAgreement, HoldsForTenBitIntraPictures) {
  Random random(2);
  for (const int index : {0, 20})
    check({.index = index, .gop = 1}, moving_scene({{176, 64}, Chroma::k422, 10}, 2, random));
}

TEST_F(DiracAgreement, HoldsForBlackNoiseAndTinyPictures) {
  Random random(4);
  for (const Size size : {Size{1, 1}, {2, 2}, {9, 3}, {200, 2}, {360, 40}}) {
    for (const int most : {0, 1, 255}) {
      SCOPED_TRACE(fmt::format("{} wide, up to {}", size.width, most));
      std::vector<Picture> frames = moving_scene({size, Chroma::k444}, 3, random);
      for (const Picture& frame : frames) {
        for (int c = 0; c < kComponents; ++c) {
          for_each_position(size, [&](int x, int y) {
            frame.view().set_sample(c, x, y, random.between(0, most) * (most == 1 ? 255 : 1));
          });
        }
      }
      for (const int index : {0, 25}) check({.index = index}, frames);
    }
  }
}

TEST(DiracGop, EveryPlanHoldsFewReferencesAndKeepsItsDelay) {
  constexpr int kMostHeld = 7;
  for (int frames = 1; frames <= dirac::kMostGop; ++frames) {
    const std::vector<dirac::Place> places = dirac::plan_places(frames, std::array{0});
    ASSERT_EQ(places.size(), frames);
    for (int i = 0; i < frames; ++i) {
      ASSERT_LE(i - places[i].frame, dirac::reorder_delay(frames));
      ASSERT_LE(std::count_if(places.begin(), places.begin() + i,
                              [&](const dirac::Place& held) { return held.last_use >= i; }),
                kMostHeld);
    }
  }
}

}  // namespace
}  // namespace wavebrook::test
