#include <gmock/gmock.h>

#include "codec/vc2/ffmpeg_rules.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

struct Case {
  vc2::Settings settings;
  vc2::Plan plan;
  std::vector<Picture> frames;

  bool is_lossless() const {
    const auto* fixed = std::get_if<vc2::FixedIndex>(&settings.rate);
    return fixed != nullptr && fixed->index == 0;
  }
  Bytes source() const {
    DecodedStream all;
    for (const Picture& frame : frames) all.frames.push_back(planar_bytes(frame.view()));
    return all.joined();
  }
};

// Any settings for which a plan exists and, if so asked, FFmpeg has no objection.
Case random_case(int seed, bool is_for_ffmpeg) {
  Random random(seed);
  while (true) {
    const VideoFormat video{
        .picture = random.format({random.pick({40, 200, 700}), 70}, {8, 8, 10, 10, 12, 16}),
        .scan = random.pick({Scan::kProgressive, Scan::kTopFieldFirst, Scan::kBottomFieldFirst})};
    vc2::Settings settings{
        .profile = random.one_in(3) ? Profile::kLowDelay : Profile::kHighQuality,
        .rate = random.pick<vc2::Rate>(
            {vc2::Ratio{random.between(10, 120) / 10.0}, vc2::Ratio{random.between(10, 200) / 1.0},
             vc2::FixedIndex{0}, vc2::FixedIndex{random.between(1, 64)}}),
        .wavelet = static_cast<Wavelet>(random.between(0, kWavelets - 1)),
        .is_field_coded = random.one_in(5)};
    if (random.one_in(2)) settings.depth = random.between(1, 4);
    settings.effort = random.pick({1, 2, 2});
    if (random.one_in(4)) settings.wavelet.reset();
    Result<vc2::Plan> plan = vc2::make_plan(video, settings);
    if (!plan.ok()) continue;
    Case drawn{settings, plan.value()};
    if (is_for_ffmpeg && vc2::ffmpeg::objection(drawn.plan.sequence, settings.profile,
                                                drawn.plan.safest_transform()))
      continue;
    for (int i = 0; i < 2; ++i) drawn.frames.push_back(patchwork(video.picture, random));
    return drawn;
  }
}

TEST(FfmpegAgreement, ItDecodesOurStreamsExactlyAsWeDo) {
  constexpr int kBatch = 20;
  const auto cpu = must(Stream::open({Backend::kCpu}));
  for (int first = 0; first < rounds(200); first += kBatch) {
    const Shell shell;
    std::vector<Bytes> ours;
    std::vector<std::string> names;
    std::string inputs;
    std::string outputs;
    for (int i = 0; i < kBatch; ++i) {
      const Case drawn = random_case(first + i, true);
      const Bytes bytes = encode_frames(*cpu, drawn.plan, drawn.frames);
      shell.write(fmt::format("{}.vc2", i), bytes);
      ours.push_back(drawn.is_lossless() ? drawn.source()
                                         : must(decode_stream(*cpu, bytes)).joined());
      const SliceGeometry& geometry = drawn.plan.geometries[0];
      names.push_back(fmt::format("seed {}: {}, profile {}, {} at depth {}, {}x{} slices, {} bytes",
                                  first + i, describe(geometry.format),
                                  static_cast<int>(drawn.plan.profile),
                                  name_of(geometry.transform.vertical), geometry.transform.depth,
                                  geometry.slices.width, geometry.slices.height, bytes.size()));
      inputs += fmt::format(" -i {}.vc2", i);
      outputs += fmt::format(" -map {0}:v -fps_mode passthrough -f rawvideo {0}.yuv", i);
    }
    shell.output_of(fmt::format("ffmpeg -v error{}{}", inputs, outputs));
    for (int i = 0; i < kBatch; ++i) {
      EXPECT_TRUE(same_bytes(shell.read(fmt::format("{}.yuv", i)), ours[i])) << names[i];
    }
  }
}

// A white square on black rings, and so gives larger DC values than any flat picture.
TEST(FfmpegAgreement, ItPredictsTheLargestLowDelayDcValuesExactly) {
  const auto cpu = must(Stream::open({Backend::kCpu}));
  const VideoFormat video{.picture = {{1024, 128}, Chroma::k444, 10}};
  Picture frames[1];
  must(frames[0].reshape(*cpu, video.picture, Memory::kHost));
  for (int y = 22; y < 58; ++y) {
    for (int x = 0; x < 1024; ++x) frames[0].view().set_sample(0, x, y, x % 65 < 36 ? 1023 : 0);
  }
  for (const auto& [wavelet, depth] : {std::pair{Wavelet::kDeslauriersDubuc97, 3},
                                       {Wavelet::kLeGall53, 3},
                                       {Wavelet::kHaarWithShift, 4},
                                       {Wavelet::kFidelity, 1}}) {
    const vc2::Plan plan =
        must(vc2::make_plan(video, {.profile = Profile::kLowDelay, .wavelet = wavelet}));
    EXPECT_EQ(plan.safest_transform().depth, depth);
    const Bytes bytes = encode_frames(*cpu, plan, frames);
    const Shell shell;
    shell.write("square.vc2", bytes);
    EXPECT_TRUE(
        same_bytes(shell.ffmpeg_decode("square.vc2"), must(decode_stream(*cpu, bytes)).joined()))
        << name_of(wavelet);
  }
}

TEST(FfmpegAgreement, ItReadsAChessboardAtTheCoarsestIndices) {
  const auto cpu = must(Stream::open({Backend::kCpu}));
  const VideoFormat video{.picture = {{256, 128}, Chroma::k420, 8}};
  Picture frames[4];
  for (int i = 0; i < std::ssize(frames); ++i) {
    must(frames[i].reshape(*cpu, video.picture, Memory::kHost));
    for_each_position(video.picture.size, [&](int x, int y) {
      frames[i].view().set_sample(0, x, y, ((x + 4 * i) / 8 + (y + 4 * i) / 8) % 2 * 255);
    });
  }
  for (const int index : {47, 50, 53, 54, 55, 58}) {
    const Bytes bytes =
        encode_frames(*cpu, must(vc2::make_plan(video, {.rate = vc2::FixedIndex{index}})), frames);
    const Shell shell;
    shell.write("board.vc2", bytes);
    EXPECT_TRUE(
        same_bytes(shell.ffmpeg_decode("board.vc2"), must(decode_stream(*cpu, bytes)).joined()))
        << index;
  }
}

using EncoderOnBackend = OnTarget;

TEST_P(EncoderOnBackend, StreamsConformKeepTheirCapAndEqualTheReferences) {
  for (int seed = 1000; seed < 1000 + rounds(60); ++seed) {
    SCOPED_TRACE(seed);
    const Case drawn = random_case(seed, false);
    const Bytes bytes = encode_frames(stream(), drawn.plan, drawn.frames);
    ASSERT_TRUE(same_bytes(bytes, encode_frames(reference_stream(), drawn.plan, drawn.frames)));
    EXPECT_THAT(breaches_in(bytes), IsEmpty());
    const DecodedStream decoded = must(decode_stream(stream(), bytes));
    EXPECT_THAT(decoded.damage, IsEmpty());
    EXPECT_TRUE(same_bytes(decoded.joined(),
                           drawn.is_lossless()
                               ? drawn.source()
                               : must(decode_stream(reference_stream(), bytes)).joined()));
    if (const auto* ratio = std::get_if<vc2::Ratio>(&drawn.settings.rate)) {
      const PictureFormat format = drawn.plan.sequence.video.picture;
      const Bytes alone = encode_frames(stream(), drawn.plan, std::span(drawn.frames).first(1));
      EXPECT_LE(8 * ratio->value * static_cast<double>(alone.size()),
                format.samples() * format.bit_depth);
      if (drawn.settings.profile == Profile::kLowDelay)
        EXPECT_EQ(bytes.size() - 13, 2 * (alone.size() - 13));
    }
  }
}

TEST_P(EncoderOnBackend, AFrameDoesNotDependOnTheOneBefore) {
  for (int seed = 0; seed < rounds(10); ++seed) {
    Case drawn = random_case(seed, false);
    const Bytes second =
        must(decode_stream(stream(), encode_frames(stream(), drawn.plan, drawn.frames)))
            .frames.at(1);
    const Bytes alone = encode_frames(stream(), drawn.plan, std::span(drawn.frames).last(1));
    EXPECT_TRUE(same_bytes(must(decode_stream(stream(), alone)).joined(), second))
        << "seed " << seed;
  }
}

TEST_P(EncoderOnBackend, UsesNearlyAllOfItsCap) {
  Random random(1);
  const VideoFormat video{.picture = {{640, 360}, Chroma::k422, 10}};
  const Picture frames[] = {patchwork(video.picture, random)};
  const vc2::Plan plan = must(vc2::make_plan(video, {.rate = vc2::Bitrate{20'000'000}}));
  EXPECT_THAT(encode_frames(stream(), plan, frames).size(),
              testing::AllOf(testing::Le(100'000), testing::Gt(99'500)));
}

WB_TEST_ON(EncoderOnBackend, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

TEST(Plan, LowersTheDepthForNarrowPicturesAndWarnsBelowSevenChromaSamples) {
  const auto plan_for = [](int width) {
    return must(vc2::make_plan({.picture = {{width, 64}}}, {.rate = vc2::FixedIndex{}}));
  };
  EXPECT_EQ(plan_for(98).geometries[0].transform.depth, 4);
  EXPECT_EQ(plan_for(96).geometries[0].transform.depth, 3);
  EXPECT_EQ(plan_for(14).geometries[0].transform.depth, 1);
  EXPECT_THAT(plan_for(14).notices, IsEmpty());
  EXPECT_THAT(plan_for(12).notices, testing::ElementsAre(HasSubstr("less than 7 samples wide")));
}

TEST(Plan, TheRateThatARefusalNamesIsAccepted) {
  const VideoFormat video{.picture = {{1920, 1080}}, .frame_rate = {30000, 1001}};
  const std::string refusal =
      vc2::make_plan(video, {.rate = vc2::Bitrate{1000}}).status().message();
  ASSERT_THAT(refusal, HasSubstr("headers alone need"));
  const uint64_t least = std::stoull(refusal.substr(refusal.rfind(' ')));
  EXPECT_OK(vc2::make_plan(video, {.rate = vc2::Bitrate{least}}));
  EXPECT_FALSE(vc2::make_plan(video, {.rate = vc2::Bitrate{least - 1}}).ok());
}

TEST(Plan, TheHeaderKeepsRateAspectScanRangeAndColour) {
  const VideoFormat videos[] = {
      {{{720, 480}, Chroma::k422, 8},
       {30000, 1001},
       {8, 9},
       Scan::kBottomFieldFirst,
       true,
       kColours[1]},
      {{{64, 48}, Chroma::k420, 10}, {120, 1}, {16, 11}, Scan::kTopFieldFirst, false, kColours[5]},
      {{{33, 13}, Chroma::k444, 16},
       {7, 3},
       {1, 1},
       Scan::kProgressive,
       true,
       {.matrix = ColourMatrix::kBt601}}};
  for (const VideoFormat& video : videos) {
    EXPECT_TRUE(must(vc2::make_plan(video, {})).sequence.video == video) << describe(video.picture);
  }
}

}  // namespace
}  // namespace wavebrook::test
