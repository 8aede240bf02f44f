#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Encode : public testing::Test, protected Shell {
 protected:
  // Returns its messages.
  std::string encode(const std::string& arguments) const {
    return output_of("wavebrook encode " + arguments + " 2>&1");
  }
  Bytes our_decode(const std::string& name) const {
    output_of("wavebrook decode --overwrite -o ours.yuv " + name);
    return read("ours.yuv");
  }
  std::string times_of(const std::string& name) const {
    return output_of(
        "ffprobe -v error -select_streams v -show_entries packet=pts_time -of csv=p=0 " + name +
        " | grep . | sort -n | xargs printf '%.3f ' 2>/dev/null || true");
  }
};

TEST_F(Encode, TheDemoClipIsVerifiedTimedAndPlayedByFfmpegWithItsSound) {
  const std::string clip = source_folder() / "assets/cockatoo-720p.mp4";
  const std::string said = encode("'" + clip + "' -o out.mkv -e -p --frames 2");
  EXPECT_THAT(said, HasSubstr("2 frames of 1280x720"));
  EXPECT_THAT(said, HasSubstr("and reference agree"));
  EXPECT_THAT(
      said, ContainsRegex(list_gpus().ok()
                              ? "Width +Height +Iterations +CPU Total Time +GPU Total Time +Speedup"
                              : "Iterations +Reference Total Time +CPU Total Time +Speedup"));
  EXPECT_THAT(said, ContainsRegex("Transfers +Kernels +Start-up"));
  EXPECT_EQ(ffprobe("out.mkv", "stream=codec_type"), "video\naudio\n");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), our_decode("out.mkv")));
}

TEST_F(Encode, UncompressedFramesOfSeveralMegabytesAreReadWhole) {
  make_clip("in.y4m", "-pix_fmt yuv444p", "1280x720", 3);
  const Bytes source = ffmpeg_decode("in.y4m");
  const size_t frame = source.size() / 3;
  write("in.yuv", source);
  encode("in.yuv --size 1280x720 --input-pix-fmt yuv444p --lossless --start 1 -o late.mkv");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("late.mkv"), std::span(source).subspan(frame)));

  output_of("truncate -s -1500000 in.y4m");
  EXPECT_THAT(run("wavebrook encode in.y4m --lossless -o cut.mkv").err, HasSubstr("ends early"));
  EXPECT_TRUE(same_bytes(ffmpeg_decode("cut.mkv"), std::span(source).first(2 * frame)));
}

TEST_F(Encode, EveryContainerIsLosslessInFfmpegAndInOurDecoder) {
  make_clip("in.y4m", "-pix_fmt yuv422p10le");
  const Bytes source = ffmpeg_decode("in.y4m");
  for (const std::string name : {"out.vc2", "out.mkv", "out.mov", "out.ts"}) {
    EXPECT_THAT(encode("in.y4m --lossless -o " + name), HasSubstr("Proved lossless"));
    EXPECT_TRUE(same_bytes(ffmpeg_decode(name), source)) << name;
    EXPECT_TRUE(same_bytes(our_decode(name), source)) << name;
    EXPECT_EQ(run("wavebrook probe --check " + name).status, 0) << name;
  }
}

TEST_F(Encode, PipesBackendsAndThreadsGiveTheSameBytes) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "320x200", 9);
  encode("in.y4m -o file.vc2");
  output_of("cat in.y4m | wavebrook encode - -o - --threads 5 --backend cpu >pipe.vc2");
  EXPECT_THAT(
      output_of("WAVEBROOK_BACKEND=reference wavebrook encode in.y4m -o one.vc2 --threads 1 2>&1"),
      HasSubstr("on reference"));
  EXPECT_TRUE(same_bytes(read("pipe.vc2"), read("file.vc2")));
  EXPECT_TRUE(same_bytes(read("one.vc2"), read("file.vc2")));
}

TEST_F(Encode, KeepsVariableTimestampsAndALateStart) {
  make_clip("in.mkv", "-vf 'setpts=N*N+50' -fps_mode passthrough -pix_fmt yuv420p -c:v ffv1");
  ASSERT_EQ(times_of("in.mkv"), "2.000 2.040 2.160 2.360 2.640 ");
  for (const std::string name : {"out.mkv", "out.mov", "out.ts"}) {
    encode("in.mkv -o " + name);
    EXPECT_EQ(ffprobe(name, "frame=pts_time"), "2.000000\n2.040000\n2.160000\n2.360000\n2.640000\n")
        << name;
  }
  encode("out.mkv -o again.mkv");
  EXPECT_EQ(times_of("again.mkv"), times_of("in.mkv"));
  EXPECT_THAT(encode("in.mkv -o out.vc2"), HasSubstr("frame rate varies"));
}

TEST_F(Encode, ReorderedFramesWithoutTimestampsAllArriveInOrder) {
  make_clip("in.h264", "-pix_fmt yuv420p -bf 2");
  encode("in.h264 -o out.mkv --lossless");
  EXPECT_EQ(times_of("out.mkv"), "0.000 0.040 0.080 0.120 0.160 ");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_decode("in.h264")));
}

TEST_F(Encode, CopiesSoundWithoutMovingTheVideoOrSaysThatItCannot) {
  output_of(
      "ffmpeg -v error -f lavfi -i testsrc=size=96x64:duration=0.2 -f lavfi -i sine=duration=0.2 "
      "-pix_fmt yuv420p in.mp4");
  encode("in.mp4 -o out.mkv");
  EXPECT_EQ(times_of("out.mkv"), times_of("in.mp4"));
  EXPECT_EQ(ffprobe("out.mkv", "packet=size", "-select_streams a"),
            ffprobe("in.mp4", "packet=size", "-select_streams a"));
  EXPECT_THAT(encode("in.mp4 -o out.vc2"), HasSubstr("track 1 (aac audio) is left out"));
}

TEST_F(Encode, TheBitRateCapsEveryPacket) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "320x200");
  encode("in.y4m -o out.mkv --bitrate 1.5M");
  std::istringstream sizes(ffprobe("out.mkv", "packet=size"));
  EXPECT_THAT(std::vector<int>(std::istream_iterator<int>(sizes), {}),
              testing::AllOf(testing::SizeIs(5),
                             testing::Each(testing::AllOf(testing::Le(7500), testing::Gt(7000)))));
}

TEST_F(Encode, AnOddSizeIsWidenedAndStaysExact) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "33x13", 1);
  EXPECT_THAT(encode("in.y4m -o out.vc2 --lossless"),
              HasSubstr("33x13 cannot be coded in 4:2:0, so chroma is widened to 4:4:4"));
  const Bytes source = ffmpeg_decode("in.y4m");
  const Bytes result = ffmpeg_decode("out.vc2");
  constexpr int kLuma = 33 * 13;
  ASSERT_EQ(result.size(), 3 * kLuma);
  EXPECT_TRUE(same_bytes(std::span(result).first(kLuma), std::span(source).first(kLuma)));
  for (int i = 0; i < kLuma; ++i)
    ASSERT_EQ(result[kLuma + i], source[kLuma + i / 33 / 2 * 17 + i % 33 / 2]) << i;
}

TEST_F(Encode, FullRangeGreyAndNv12KeepTheirSamples) {
  make_clip("jpeg.avi", "-c:v mjpeg -pix_fmt yuvj420p");
  encode("jpeg.avi -o jpeg.vc2 --lossless");
  EXPECT_TRUE(same_bytes(our_decode("jpeg.vc2"), ffmpeg_decode("jpeg.avi")));
  EXPECT_THAT(output_of("wavebrook probe jpeg.vc2"), HasSubstr("full range"));

  make_clip("grey.mkv", "-c:v ffv1 -pix_fmt gray", "96x64", 1);
  encode("grey.mkv -o grey.vc2 --lossless");
  Bytes neutral = ffmpeg_decode("grey.mkv");
  neutral.resize(neutral.size() * 3 / 2, 128);
  EXPECT_TRUE(same_bytes(our_decode("grey.vc2"), neutral));

  make_clip("in.y4m");
  output_of("ffmpeg -v error -i in.y4m -pix_fmt nv12 -c:v rawvideo nv12.nut");
  encode("nv12.nut -o nv12.vc2 --lossless");
  EXPECT_TRUE(same_bytes(our_decode("nv12.vc2"), ffmpeg_decode("in.y4m")));
}

TEST_F(Encode, RgbBecomesBt709) {
  output_of(
      "ffmpeg -v error -f lavfi -i color=0xFF0000:size=64x48,format=rgb24 -frames:v 1 red.png");
  EXPECT_THAT(encode("red.png -o out.vc2"), HasSubstr("BT.709"));
  const Bytes planes = our_decode("out.vc2");
  EXPECT_THAT((std::vector<int>{planes.front(), planes[planes.size() / 2], planes.back()}),
              testing::Pointwise(testing::DoubleNear(1), std::vector<double>{63, 102, 240}));
}

TEST_F(Encode, InterlacedVideoKeepsItsFieldOrderAsFramesAndAsFields) {
  for (const std::string order : {"tff", "bff"}) {
    make_clip("in.y4m", "-y -pix_fmt yuv422p -vf setfield=" + order);
    const std::string scan = order == "tff" ? "top-field-first" : "bottom-field-first";
    EXPECT_THAT(encode("in.y4m -o frames.mkv --overwrite"), Not(HasSubstr("note")));
    EXPECT_THAT(output_of("wavebrook probe frames.mkv"), HasSubstr(scan + ", coded as frames"));
    EXPECT_EQ(ffprobe("frames.mkv", "stream=field_order"), order == "tff" ? "tt\n" : "bb\n");
    EXPECT_THAT(encode("in.y4m -o fields.mkv --overwrite --field-coding --lossless"),
                HasSubstr("FFmpeg cannot decode field coding"));
    EXPECT_THAT(output_of("wavebrook probe fields.mkv"), HasSubstr(scan + ", coded as fields"));
    EXPECT_TRUE(same_bytes(our_decode("fields.mkv"), ffmpeg_decode("in.y4m")));
    EXPECT_THAT(output_of("wavebrook decode fields.mkv -o - | sed -n 1p"),
                HasSubstr(order == "tff" ? " It " : " Ib "));
  }
}

TEST_F(Encode, SixteenBitsAreKeptOnlyOnRequest) {
  make_clip("in.y4m", "-pix_fmt yuv444p16le");
  EXPECT_THAT(encode("in.y4m -o reduced.vc2"), HasSubstr("16 bits are reduced to the 12"));
  EXPECT_THAT(encode("in.y4m -o kept.vc2 --lossless --wavelet daubechies"),
              HasSubstr("FFmpeg cannot decode 16-bit"));
  EXPECT_TRUE(same_bytes(our_decode("kept.vc2"), ffmpeg_decode("in.y4m")));
}

TEST_F(Encode, PsnrAndSsimAreFfmpegs) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "322x202");
  const std::string ours = output_of("wavebrook encode in.y4m -o out.mkv --ratio 12 --psnr");
  EXPECT_THAT(ours, ContainsRegex("frame 4  [0-9]+ bytes  PSNR"));
  const auto number_after = [](const std::string& text, const std::string& label) {
    return std::stod(text.substr(text.rfind(label) + label.size()));
  };
  const std::string compare = "ffmpeg -cpuflags 0 -i out.mkv -i in.y4m -f null - 2>&1 -lavfi ";
  EXPECT_NEAR(number_after(ours, "overall  PSNR"),
              number_after(output_of(compare + "psnr"), "average:"), 0.001);
  EXPECT_NEAR(number_after(ours, "SSIM"), number_after(output_of(compare + "ssim"), "All:"),
              0.00001);
}

TEST_F(Encode, AnyFileNameIsJustAName) {
  make_clip("in.y4m");
  output_of(R"(mv in.y4m 'cam1:take%d "é".y4m')");
  EXPECT_THAT(output_of(R"(wavebrook encode 'cam1:take%d "é".y4m' -o 'pipe:1%d.mkv' --json)"),
              HasSubstr(R"("input": "cam1:take%d \"é\".y4m")"));
  EXPECT_THAT(files(), testing::Contains("pipe:1%d.mkv"));
}

TEST_F(Encode, AnInputThatEndsEarlyKeepsItsWholeFramesAndSaysSo) {
  make_clip("in.y4m");
  make_clip("in.mkv", "-c:v ffv1 -pix_fmt yuv420p");
  output_of("truncate -s -2000 in.y4m in.mkv");
  for (const std::string name : {"in.y4m", "in.mkv"}) {
    EXPECT_THAT(encode(name + " -o out.vc2 --overwrite"),
                testing::AllOf(HasSubstr("ends early"), HasSubstr("4 frames")));
  }
}

}  // namespace
}  // namespace wavebrook::test
