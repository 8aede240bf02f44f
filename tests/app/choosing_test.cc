// The subcommands compare and sweep.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Choosing : public testing::Test, protected Shell {
 protected:
  nlohmann::json json_of(const std::string& arguments) const {
    return nlohmann::json::parse(output_of("wavebrook " + arguments + " --json"));
  }

  double ffmpegs(const std::string& filter, const std::string& label) const {
    return std::stod(output_of(fmt::format(
        "ffmpeg -i a.mkv -i b.mkv -lavfi {} -cpuflags 0 -f null - 2>&1 | grep -oP '{}:\\K[0-9.]+'",
        filter, label)));
  }

  void expect_refusal(const std::string& arguments, int status, const std::string& words) const {
    const Outcome outcome = run("wavebrook " + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
};

TEST_F(Choosing, CompareAgreesWithFfmpeg) {
  for (const std::string format : {"yuv420p", "yuv422p10", "bgr0"}) {
    output_of("rm -f *.mkv");
    make_clip("a.mkv", "-c:v ffv1 -pix_fmt " + format, "128x80", 12);
    output_of("ffmpeg -v error -i a.mkv -vf gblur=0.7 -c:v ffv1 -pix_fmt " + format + " b.mkv");
    const nlohmann::json quality = json_of("compare a.mkv b.mkv")["quality"];
    EXPECT_NEAR(quality["psnr"].get<double>(), ffmpegs("psnr", "average"), 0.001) << format;
    EXPECT_NEAR(quality["ssim"].get<double>(), ffmpegs("ssim", "All"), 0.00001) << format;
    EXPECT_EQ(quality["frames"].size(), 12);
  }
}

TEST_F(Choosing, CompareGivesWhatEncodeMeasured) {
  make_clip("a.y4m");
  for (const char* options : {"--profile dirac", "--pix-fmt yuv422p10 --ratio 12"}) {
    nlohmann::json expected =
        json_of(fmt::format("encode a.y4m -o b.mkv --overwrite --psnr {}", options))["quality"];
    for (nlohmann::json& frame : expected["frames"]) frame.erase("bytes");
    EXPECT_EQ(json_of("compare - b.mkv <a.y4m")["quality"], expected) << options;
  }
  EXPECT_THAT(run("wavebrook compare a.y4m b.mkv").err, HasSubstr("are compared as yuv422p10"));
  make_clip("a.yuv");
  EXPECT_EQ(json_of("compare a.y4m a.yuv --size 96x64")["quality"]["exact"], true);
}

TEST_F(Choosing, CompareRefusesVideosThatDoNotMatch) {
  make_clip("a.y4m");
  make_clip("wide.y4m", "-pix_fmt yuv420p", "128x64");
  make_clip("long.y4m", "-pix_fmt yuv420p", "96x64", 9);
  expect_refusal("compare a.y4m wide.y4m", 1, "a.y4m is 96x64, but wide.y4m is 128x64");
  expect_refusal("compare a.y4m long.y4m", 1, "a.y4m has 5 frames, but long.y4m has 9");
  expect_refusal("compare - a.y4m <long.y4m", 1, "a.y4m has 5 frames, but - has more");
  expect_refusal("compare a.y4m none.y4m", 1, "none.y4m");
  EXPECT_EQ(json_of("compare a.y4m long.y4m --frames 5")["quality"]["exact"], true);
}

TEST_F(Choosing, ASweepOverAllFramesGivesTheSizeAndQualityOfEncode) {
  make_clip("a.y4m", "-pix_fmt yuv420p", "160x96", 10);
  for (const std::string options :
       {"--ratio 9", "--profile ld --bitrate 900k", "--profile dirac --gop 4 --qindex 10",
        "--profile dirac --gop 5 --effort 4 --qindex 8", "-f deinterlace=field --qindex 20"}) {
    const nlohmann::json point = json_of("sweep a.y4m " + options)["points"].at(0);
    const nlohmann::json real = json_of("encode a.y4m -o a.vc2 --overwrite --psnr " + options);
    EXPECT_NEAR(point["bytes"].get<double>() / real["bytes"].get<double>(), 1, 0.005) << options;
    EXPECT_EQ(point["psnr"], real["quality"]["psnr"]) << options;
    EXPECT_DOUBLE_EQ(point["ssim"], real["quality"]["ssim"]) << options;
  }
}

TEST_F(Choosing, ASweepSamplesTheWholeClipAndWritesItsCurve) {
  make_clip("a.y4m", "-vf \"noise=alls=40:enable='gte(n,20)'\" -pix_fmt yuv420p", "96x64", 40);
  const nlohmann::json sweep = json_of("sweep a.y4m --qindex 8,16,24 --samples 4 -o curve.csv");
  EXPECT_EQ(sweep["sampled_frames"], 4);
  EXPECT_NEAR(sweep["points"][1]["bytes"].get<double>() /
                  json_of("encode a.y4m -o a.vc2 --qindex 16")["bytes"].get<double>(),
              1, 0.03);
  EXPECT_GT(sweep["points"][0]["psnr"], sweep["points"][2]["psnr"]);
  EXPECT_THAT(words_of("cut -d, -f1 curve.csv"), testing::ElementsAre("qindex", "8", "16", "24"));
  expect_refusal("sweep a.y4m -o curve.csv", 1, "curve.csv");
  expect_refusal("sweep a.y4m --ratio 4,,6", 2, "--ratio takes a number");
  expect_refusal("sweep a.y4m --ratio 4 --qindex 3", 2, "only one of");
  expect_refusal("sweep - <a.y4m", 2, "a pipe can be read only once");
}

}  // namespace
}  // namespace wavebrook::test
