#include <gmock/gmock.h>

#include <set>

#include "codec/dirac/encode/gop.h"
#include "codec/dirac/encode/motion_choice.h"
#include "codec/dirac/encode/packetiser.h"
#include "kernels/runtime/portable_math.h"
#include "tests/support/moving_scene.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

dirac::Settings random_settings(Random& random) {
  dirac::Settings settings{.index = random.pick<double>({0, 4, 14, 14, 26, 40, 60}),
                           .gop = random.pick({2, 3, 6, 48}),
                           .effort = random.between(1, dirac::kMaxEffort)};
  if (random.one_in(3)) {
    settings.wavelet = random.pick({Wavelet::kDeslauriersDubuc97, Wavelet::kLeGall53,
                                    Wavelet::kDeslauriersDubuc137, Wavelet::kHaar,
                                    Wavelet::kHaarWithShift, Wavelet::kFidelity});
    settings.depth = random.between(1, dirac::kMaxDepth);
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
    if (seed % 4 == 3 && !settings.is_lossless()) settings.max_rate = format.samples() * 25;
    const std::vector<Picture> frames = moving_scene(format, random.between(2, 5), random);
    ASSERT_TRUE(same_bytes(encode_dirac(stream(), settings, frames).bytes,
                           encode_dirac(reference_stream(), settings, frames).bytes))
        << "seed " << seed;
  }
}

// A still scene is reused often, so it is filtered in time, and its pictures differ max in their
// blocks.
TEST_P(DiracEncoder, GivesTheBytesOfTheReferenceForAGopWithMuchReuse) {
  Random random(3);
  std::vector<Picture> frames;
  const Picture still = patchwork({{128, 32}}, random);
  for (int i = 0; i < 9; ++i) {
    const PictureView frame =
        frames.emplace_back(copy_to(reference_stream(), still.view(), Memory::kHost)).view();
    for_each_position(frame.format.size, [&](int x, int y) {
      frame.set_sample(0, x, y, frame.sample(0, x, y) ^ random.between(0, 7));
    });
  }
  for (const double index : {16, 40}) {
    EXPECT_TRUE(same_bytes(encode_dirac(stream(), {.index = index}, frames).bytes,
                           encode_dirac(reference_stream(), {.index = index}, frames).bytes))
        << index;
  }
}

WB_TEST_ON(DiracEncoder, fast_targets());

class DiracAgreement : public testing::Test, protected Shell {
 protected:
  // FFmpeg must give the pictures of our decoder.
  DecodedStream check(const dirac::Settings& settings, std::span<const Picture> frames) const {
    const EncodedStream coded = encode_dirac(*cpu_, settings, frames);
    DecodedStream decoded = must(decode_stream(*cpu_, coded.bytes));
    EXPECT_THAT(decoded.damage, testing::IsEmpty());
    EXPECT_EQ(decoded.frames.size(), frames.size());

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
  constexpr int kWidths[] = {176, 352, 720, 854, 1366, 640, 1920};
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
  for (const double index : {0, 20})
    check({.index = index, .gop = 1}, moving_scene({{176, 64}, Chroma::k422, 10}, 2, random));
}

TEST_F(DiracAgreement, HoldsForBlackNoiseAndTinyPictures) {
  Random random(4);
  for (const Size size : {Size{1, 1}, {2, 2}, {9, 3}, {200, 2}, {360, 40}}) {
    for (const int max : {0, 1, 255}) {
      SCOPED_TRACE(fmt::format("{} wide, up to {}", size.width, max));
      std::vector<Picture> frames = moving_scene({size, Chroma::k444}, 3, random);
      for (const Picture& frame : frames) {
        for (int c = 0; c < kComponents; ++c) {
          for_each_position(size, [&](int x, int y) {
            frame.view().set_sample(c, x, y, random.between(0, max) * (max == 1 ? 255 : 1));
          });
        }
      }
      for (const double index : {0, 25}) check({.index = index}, frames);
    }
  }
}

// Such squares give the largest coefficients of the coarsest level.
TEST_F(DiracAgreement, HoldsForMovingSquaresOfFullContrast) {
  Random random(5);
  const std::vector<Picture> frames = moving_scene({{256, 128}, Chroma::k444}, 8, random);
  for (int i = 0; i < std::ssize(frames); ++i) {
    const PictureView frame = frames[i].view();
    for_each_position(frame.format.size, [&](int x, int y) {
      const auto square = [&](int left, int top, int side) {
        return ((x + left) / side + (y + top) / side) % 2 * 255;
      };
      frame.set_sample(0, x, y, square(i, i, 8));
      frame.set_sample(1, x, y, square(i + 4, 4, 8));
      frame.set_sample(2, x, y, square(i, i, 9));
    });
  }
  for (const double index : {0, 10, 36, 40, 44, 48, 52}) {
    SCOPED_TRACE(index);
    for (const int gop : {1, 8})
      check({.index = index, .gop = gop, .effort = 1, .depth = 4}, frames);
  }
}

TEST(DiracTrials, TheHighestEffortKeepsAGivenTransformAndOtherwiseTriesOthers) {
  const auto cpu = must(Stream::open({Backend::kCpu}));
  Random random(5);
  const std::vector<Picture> frames = moving_scene({{176, 96}}, 9, random);
  std::vector<PictureView> views(frames.size());
  std::transform(frames.begin(), frames.end(), views.begin(), std::mem_fn(&Picture::view));
  const auto transforms_with = [&](dirac::Settings settings) {
    settings.effort = dirac::kMaxEffort;
    const dirac::Plan plan = must(dirac::make_plan({views[0].format}, settings));
    const dirac::CodedGop gop =
        must(dirac::GopEncoder(*cpu, 2).encode(plan, views, {settings.index}, {}));
    std::set<std::pair<Wavelet, int>> transforms;
    for (const dirac::EncodedPicture& picture : gop.pictures)
      transforms.emplace(picture.coded.transform.vertical, picture.coded.transform.depth);
    return transforms;
  };
  EXPECT_THAT(transforms_with({.wavelet = Wavelet::kDeslauriersDubuc97, .depth = 2}),
              testing::ElementsAre(std::pair{Wavelet::kDeslauriersDubuc97, 2}));
  EXPECT_THAT(transforms_with({}), testing::Contains(testing::Key(Wavelet::kLeGall53)));
}

// Were they to drift apart, errors would pile up over a GOP.
TEST(DiracPictures, TheDecoderGivesTheEncodersOwnReconstructions) {
  const auto cpu = must(Stream::open({Backend::kCpu}));
  for (int seed = 0; seed < rounds(30); ++seed) {
    Random random(seed);
    const PictureFormat format = random.format({random.pick({100, 700}), 120}, {8});
    const dirac::Plan plan = must(dirac::make_plan({format}, random_settings(random)));
    const std::vector<Picture> frames = moving_scene(format, random.between(2, 6), random);
    std::vector<PictureView> views(frames.size());
    std::transform(frames.begin(), frames.end(), views.begin(), std::mem_fn(&Picture::view));
    dirac::Lookahead lookahead(*cpu);
    dirac::PictureEncoder encoder(*cpu);
    std::vector<ReferencePicture> references(frames.size());
    std::vector<Bytes> expected(frames.size());
    dirac::CodedGop gop;
    for (const dirac::GopEntry& entry : must(lookahead.study(views))) {
      const double step = plan.settings.is_lossless() ? 0 : dirac::step_at(plan.settings.index);
      dirac::PictureJob job{
          plan,
          views[entry.frame],
          step,
          {.reference_count = entry.reference_count,
           .rules = dirac::choose_rules(format.size, random.between(0, 20) / 4.0, step),
           .passes = dirac::choose_passes(plan.settings.effort, 1)},
          false,
          &references[entry.frame]};
      for (int r = 0; r < 2 && !entry.is_intra(); ++r) {
        job.motion.references[r] = &references[entry.references[r]];
        job.motion.seeds[r] = lookahead.seeds(static_cast<int>(gop.pictures.size()),
                                              std::min(r, entry.reference_count - 1));
      }
      gop.pictures.push_back({entry, must(encoder.encode(job))()});
      expected[entry.frame] = planar_bytes(encoder.reconstruction());
    }
    Bytes bytes;
    for (const dirac::PictureUnits& packet : dirac::Packetiser(plan.preamble).packetise(gop, 0))
      bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
    ASSERT_TRUE(must(decode_stream(*cpu, bytes)).frames == expected) << "seed " << seed;
  }
}

TEST(DiracMath, AgreesWithTheCLibraryAndIsExactAtPowersOfTwo) {
  Random random(6);
  for (int i = 0; i < 10'000; ++i) {
    const double x = random.between(-40'000'000, 40'000'000) / 1e6;
    ASSERT_NEAR(portable_exp2(x) / std::exp2(x), 1, 1e-15) << x;
    ASSERT_NEAR(portable_log2(std::exp2(x)), x, 1e-14) << x;
    ASSERT_EQ(portable_log2(portable_exp2(std::round(x))), std::round(x));
  }
}

TEST(DiracGop, EveryPlanHoldsFewReferencesAndKeepsItsDelay) {
  constexpr int kMaxHeld = 7;
  for (int frames = 1; frames <= dirac::kMaxGop; ++frames) {
    const std::vector<dirac::GopEntry> places = dirac::plan_gop(frames, std::array{0});
    ASSERT_EQ(places.size(), frames);
    for (int i = 0; i < frames; ++i) {
      ASSERT_LE(i - places[i].frame, dirac::reorder_delay(frames));
      ASSERT_LE(std::count_if(places.begin(), places.begin() + i,
                              [&](const dirac::GopEntry& held) { return held.last_use >= i; }),
                kMaxHeld);
    }
  }
}

TEST(DiracGop, AWaveIsPredictedOnlyFromThoseBeforeIt) {
  for (int seed = 0; seed < rounds(200); ++seed) {
    Random random(seed);
    const int frames = random.between(1, dirac::kMaxGop);
    std::vector<int> scenes;
    for (int frame = 0; frame < frames; frame += random.between(1, 100)) scenes.push_back(frame);
    const std::vector<dirac::GopEntry> entries = dirac::plan_gop(frames, scenes);
    std::set<int> coded;
    for (const std::vector<int>& wave : dirac::plan_waves(entries)) {
      ASSERT_LE(std::ranges::count_if(wave, [&](int i) { return entries[i].is_anchor(); }), 1);
      for (const int picture : wave) {
        for (int r = 0; r < entries[picture].reference_count; ++r)
          ASSERT_TRUE(coded.contains(entries[picture].references[r])) << "seed " << seed;
      }
      for (const int picture : wave) ASSERT_TRUE(coded.insert(entries[picture].frame).second);
    }
    ASSERT_EQ(coded.size(), frames) << "seed " << seed;
  }
}

}  // namespace
}  // namespace wavebrook::test
