// Uncompressed video in and out, and the choice of a decoder.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Layouts : public OnTarget, protected Shell {
 protected:
  // Large enough for the frames to be left in the file for the workers.
  static constexpr const char* kSize = "400x192";

  std::string ours(const std::string& arguments) const {
    return fmt::format("wavebrook {} --backend {} --overwrite", arguments,
                       wavebrook::name_of(GetParam().backend));
  }
  Bytes ffmpeg_as(const std::string& name, const std::string& options) const {
    output_of(fmt::format("ffmpeg -v error -i {} {} -f rawvideo -y theirs.raw", name, options));
    return read("theirs.raw");
  }
};

TEST_P(Layouts, UncompressedInputsAreCodedExactly) {
  const std::array<std::string, 3> inputs[] = {
      {"v210.mov", "-c:v v210", "yuv422p10"},
      {"v210.avi", "-c:v v210", "yuv422p10"},
      {"uyvy.mov", "-c:v rawvideo -pix_fmt uyvy422 -vtag 2vuy", "yuv422p"},
      {"yuv2.mov", "-c:v rawvideo -pix_fmt yuyv422 -vtag yuv2", "yuv422p"},
      {"yuyv.avi", "-c:v rawvideo -pix_fmt yuyv422", "yuv422p"},
      {"yv12.avi", "-c:v rawvideo -pix_fmt yuv420p -vtag YV12", "yuv420p"},
      {"nv12.nut", "-c:v rawvideo -pix_fmt nv12", "yuv420p"}};
  for (const auto& [name, options, planar] : inputs) {
    output_of(
        fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s={}:d=0.4 -f lavfi -i sine=d=0.4 -c:a "
                    "pcm_s16le {} {}",
                    kSize, options, name));
    output_of(ours("encode --lossless -e -o out.mkv " + name));
    EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_as(name, "-pix_fmt " + planar)))
        << name;
    const std::string sound = "ffmpeg -v error -i {} -vn -f md5 -";
    EXPECT_EQ(output_of(fmt::format(fmt::runtime(sound), "out.mkv")),
              output_of(fmt::format(fmt::runtime(sound), name)));
  }
}

TEST_P(Layouts, RgbComesThroughAFilterExactlyWhicheverWayItsRowsLie) {
  for (const auto& [name, options] :
       {std::pair{"bottom-up.avi", "-c:v rawvideo -pix_fmt bgr24 -flipped_raw_rgb 1"},
        std::pair{"bgra.mov", "-c:v rawvideo -pix_fmt bgra"},
        std::pair{"f%02d.dpx", "-pix_fmt rgb24"}}) {
    output_of(
        fmt::format("ffmpeg -v error -f lavfi -i testsrc2=s={}:d=2 {} {}", kSize, options, name));
    output_of(ours(fmt::format("filter -f dilate=3 --raw --pix-fmt rgb24 -o out.rgb {}", name)));
    EXPECT_TRUE(
        same_bytes(read("out.rgb"), ffmpeg_as(name, "-vf format=gbrp,dilation -pix_fmt rgb24")))
        << name;
  }
}

TEST_P(Layouts, AnUnknownCodecIsRefused) {
  make_clip("in.avi", "-c:v rawvideo -pix_fmt bgr24 -vtag NONE");
  EXPECT_THAT(run(ours("encode in.avi -o out.vc2")).err, HasSubstr("no decoder for its video"));
}

TEST_P(Layouts, AFileThatIsCutOffGivesItsWholeFrames) {
  make_clip("whole.mov", "-c:v v210 -movflags +faststart", kSize);
  output_of("head -c -1000 whole.mov > cut.mov");
  EXPECT_THAT(run(ours("encode cut.mov --lossless -o out.vc2")).err, HasSubstr("damaged"));
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.vc2"), ffmpeg_as("whole.mov", "-frames:v 4")));
}

TEST_P(Layouts, DecodeWritesBareSamplesThatEncodeReadsAgain) {
  for (const auto& [layout, planar] :
       {std::pair{"v210", "yuv422p10"}, std::pair{"uyvy422", "yuv422p"},
        std::pair{"p010le", "yuv420p10"}}) {
    make_clip(fmt::format("{}.y4m", layout), fmt::format("-pix_fmt {}", planar), kSize);
    output_of(ours(fmt::format("encode {}.y4m --lossless -o a.vc2", layout)));
    output_of(ours(fmt::format("decode a.vc2 --raw --pix-fmt {} -e -o -", layout)) +
              " > piped.raw");
    const auto json = nlohmann::json::parse(
        output_of(ours(fmt::format("decode a.vc2 --pix-fmt {} -o out.yuv --json", layout))));
    EXPECT_EQ(json["format"]["pix_fmt"], layout);
    EXPECT_TRUE(same_bytes(read("piped.raw"), read("out.yuv"))) << layout;
    for (const char* input : {"out.yuv", "- < out.yuv"}) {
      output_of(ours(fmt::format("encode {} --size {} --input-pix-fmt {} --lossless -o b.vc2",
                                 input, kSize, layout)));
      EXPECT_TRUE(same_bytes(ffmpeg_decode("b.vc2"), ffmpeg_decode("a.vc2"))) << layout << input;
    }
  }
}

TEST_P(Layouts, AnOutputThatCannotHoldALayoutIsRefused) {
  make_clip("in.y4m", "-pix_fmt yuv422p10");
  output_of(ours("encode in.y4m -o in.vc2"));
  for (const auto& [options, cause] :
       {std::pair{"--pix-fmt v210 -o -", "--raw writes it"},
        std::pair{"--pix-fmt bgra -o out.y4m", "cannot hold bgra"},
        std::pair{"--raw -o out.mkv", "bare samples"},
        std::pair{"--raw --pix-fmt pal8 -o -", "such as yuv422p10, v210"}}) {
    const Outcome outcome = run(ours(fmt::format("decode in.vc2 {}", options)));
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  output_of(ours("decode in.vc2 --pix-fmt rgb24 --frames 1 -o out.png"));
  EXPECT_EQ(ffprobe("out.png", "stream=pix_fmt"), "rgb24\n");
}

TEST_P(Layouts, EachDecoderGivesTheSameFileAndIsNamed) {
  const bool has_gpu = GetParam().backend == Backend::kGpu;
  if (has_gpu && gpu_toolchain() == "hip") GTEST_SKIP() << "only NVIDIA's cards decode";
  output_of(
      "ffmpeg -v error -f lavfi -i testsrc2=s=192x144:d=6 -f lavfi -i sine=d=6 -c:v libx264 -g 25 "
      "in.mp4");
  const auto encode = [&](const std::string& decoder) {
    return run(ours(fmt::format(
        "encode in.mp4 --start 40 --frames 90 --json --decoder {0} -o {0}.mkv", decoder)));
  };
  EXPECT_EQ(nlohmann::json::parse(encode("cpu").out)["decoder"], "cpu");
  EXPECT_EQ(nlohmann::json::parse(encode("auto").out)["decoded_frames"]["cpu"], 90);
  EXPECT_TRUE(same_bytes(read("auto.mkv"), read("cpu.mkv")));
  const Outcome on_gpu = encode("gpu");
  EXPECT_EQ(on_gpu.status, has_gpu ? 0 : 1);
  if (!has_gpu) {
    EXPECT_THAT(on_gpu.err, HasSubstr("needs the gpu backend"));
    return;
  }
  EXPECT_EQ(nlohmann::json::parse(on_gpu.out)["decoded_frames"]["gpu"], 90);
  EXPECT_TRUE(same_bytes(read("gpu.mkv"), read("cpu.mkv")));
  output_of("ffmpeg -v error -i in.mp4 -c copy -f mpegts - | " +
            ours("encode - --decoder gpu -e --against cpu -o piped.vc2"));
  make_clip("wide.mp4", "-c:v libx264 -pix_fmt yuv444p10", "192x144");
  EXPECT_THAT(run(ours("encode wide.mp4 --decoder gpu -o out.vc2")).err,
              HasSubstr("does not decode h264 of 192x144 yuv444p10le"));
}

TEST_P(Layouts, ShortFilesOfABatchAreWhatEachIsAlone) {
  const char* names[] = {"a.mp4", "b.h264", "c.mp4", "d.mp4", "e.h264", "f.mp4"};
  output_of("mkdir in");
  for (int i = 0; i < std::ssize(names); ++i) {
    make_clip(fmt::format("in/{}", names[i]),
              fmt::format("-vf hue={} -c:v libx264 -preset superfast -pix_fmt yuv420p", 50 * i),
              i == 3 ? "960x576" : "1024x512", 34 + i);
  }
  const auto report =
      nlohmann::json::parse(output_of(ours("encode in -o out/ --container vc2 --jobs 2 --json")));
  const bool decodes = GetParam().backend == Backend::kGpu && gpu_toolchain() == "cuda";
  for (const auto& file : report["files"]) {
    EXPECT_EQ(file["decoder"], decodes ? "gpu" : "cpu") << file;
    output_of(fmt::format("wavebrook encode {} --backend cpu -o alone.vc2 --overwrite",
                          file["input"].get<std::string>()));
    EXPECT_TRUE(same_bytes(read(file["output"]), read("alone.vc2"))) << file;
  }
}

TEST_P(Layouts, PerformanceNamesTheLimitOfTheWholeRun) {
  make_clip("in.y4m", "-pix_fmt yuv420p", kSize, 10);
  output_of("mkfifo out.vc2");
  const std::string slow_input = "{ head -c 200000 in.y4m; sleep 3; tail -c +200001 in.y4m; } | " +
                                 ours("encode - -p -o fast.vc2");
  EXPECT_THAT(output_of(slow_input), ContainsRegex("reading +[0-9.]+ s +[0-9]+ %  <- the limit"));
  const std::string slow_output =
      "{ sleep 3; cat > /dev/null; } < out.vc2 & " + ours("encode in.y4m -p --json -o out.vc2");
  const auto timeline = nlohmann::json::parse(output_of(slow_output))["timeline"];
  EXPECT_EQ(timeline["limit"], "writing");
  EXPECT_GT(timeline["kernels"], 0);
  EXPECT_EQ(timeline["transfers"] > 0, GetParam().backend == Backend::kGpu);
}

WB_TEST_ON(Layouts, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

}  // namespace
}  // namespace wavebrook::test
