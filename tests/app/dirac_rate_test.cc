// Dirac's --bitrate and --max-rate, judged by the packets that FFmpeg finds.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class DiracRate : public testing::Test, public Shell {
 protected:
  void make(const std::string& name, const std::string& graph) const {
    output_of(fmt::format("ffmpeg -v error -f lavfi -i \"{}\" -pix_fmt yuv420p {}", graph, name));
  }
  Outcome encode(const std::string& arguments) const {
    return run("wavebrook encode --profile dirac --effort 1 --overwrite " + arguments);
  }
  std::vector<double> packet_bits(const std::string& name) const {
    std::vector<double> bits;
    for (const std::string& size :
         words_of("ffprobe -v error -show_entries packet=size -of csv=p=0 " + name))
      bits.push_back(8 * std::stod(size));
    return bits;
  }
  // Of a buffer that starts half full, in bits, at 25 frames a second.
  double lowest_level(const std::string& name, double rate, double size) const {
    double level = size / 2;
    double lowest = level;
    for (const double bits : packet_bits(name)) {
      lowest = std::min(lowest, level - bits);
      level = std::min(level - bits + rate / 25, size);
    }
    return lowest;
  }
};

TEST_F(DiracRate, TheBufferNeverRunsDry) {
  make("noise.y4m",
       "color=s=128x96:d=1.2[a]; color=gray:s=128x96:d=2,noise=alls=100:allf=t[b]; [a][b]concat");
  make("cuts.y4m", "testsrc2=s=128x96:d=2.4,negate=enable='mod(n,2)',vflip=enable='mod(n,3)'");
  make("still.y4m", "mandelbrot=s=128x96,trim=end_frame=1,loop=59:1");
  for (const char* name : {"noise.y4m", "cuts.y4m", "still.y4m"}) {
    output_of(fmt::format(
        "wavebrook encode {} -q -o free.mkv --overwrite --profile dirac --qindex 2 --effort 1",
        name));
    EXPECT_LT(lowest_level("free.mkv", 150'000, 60'000), 0) << name;
    for (const auto& [options, size] : {std::pair{"--qindex 2", 150'000},
                                        {"--qindex 2 --buffer 60k --gop 12", 60'000},
                                        {"--bitrate 120k --buffer 60k", 60'000}}) {
      const Outcome outcome =
          encode(fmt::format("{} -o out.mkv --max-rate 150k {}", name, options));
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_THAT(outcome.err, Not(HasSubstr("cannot be kept"))) << name << " " << options;
      EXPECT_GE(lowest_level("out.mkv", 150'000, size), 0) << name << " " << options;
    }
  }
}

TEST_F(DiracRate, AMaximumAboveTheAverageCostsLittleQuality) {
  make("graphics.y4m", "testsrc2=s=320x192:d=4");
  make("black.y4m", "testsrc2=s=160x96:d=4,drawbox=c=black:t=fill:enable='between(n,30,60)'");
  for (const auto& [name, rate] : {std::pair{"graphics.y4m", 300'000}, {"black.y4m", 100'000}}) {
    const auto psnr_with = [&, input = name, average = rate](const std::string& options) -> double {
      const Outcome outcome = encode(fmt::format(
          "{} -o out.mkv --strict --psnr --json --bitrate {} {}", input, average, options));
      EXPECT_EQ(outcome.status, 0) << outcome.err;
      return nlohmann::json::parse(outcome.out)["quality"]["psnr"];
    };
    const double free = psnr_with("");
    for (const int max_rate : {rate * 3 / 2, rate * 3})
      EXPECT_GT(psnr_with(fmt::format("--max-rate {}", max_rate)), free - 1.5)
          << name << " " << max_rate;
  }
}

TEST_F(DiracRate, AHardSceneGetsWhatAnEasyOneCanSpare) {
  make("in.y4m",
       "testsrc2=s=128x96:d=3.84,gblur=sigma=6:enable='lt(n,48)',noise=alls=30:allf=t:enable='gte("
       "n,48)'");
  ASSERT_EQ(encode("in.y4m -o out.mkv --strict --bitrate 200k").status, 0);
  const std::vector<double> bits = packet_bits("out.mkv");
  ASSERT_EQ(bits.size(), 96);
  EXPECT_GT(std::accumulate(bits.begin() + 48, bits.end(), 0.0),
            2 * std::accumulate(bits.begin(), bits.begin() + 48, 0.0));
}

TEST_F(DiracRate, JoinedPartsKeepTheBufferAndEqualAWholeRun) {
  make("in.y4m", "testsrc2=s=128x96:d=2.4,noise=alls=30:allf=t");
  const std::string options = "--qindex 4 --gop 10 --max-rate 200k --buffer 80k";
  for (const int part : {1, 2, 3})
    ASSERT_EQ(encode(fmt::format("in.y4m -o {0}.drc --part {0}/3 {1}", part, options)).status, 0);
  ASSERT_EQ(encode("in.y4m -o whole.drc " + options).status, 0);
  output_of(
      "wavebrook join 1.drc 2.drc 3.drc -o joined.mkv && wavebrook join 1.drc 2.drc 3.drc -o "
      "joined.drc");
  EXPECT_GE(lowest_level("joined.mkv", 200'000, 80'000), 0);
  EXPECT_TRUE(same_bytes(read("joined.drc"), read("whole.drc")));
}

TEST_F(DiracRate, AGenerousMaximumChangesNothing) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 20);
  ASSERT_EQ(encode("in.y4m -o free.drc").status, 0);
  ASSERT_EQ(encode("in.y4m -o capped.drc --max-rate 50M").status, 0);
  EXPECT_TRUE(same_bytes(read("capped.drc"), read("free.drc")));
}

// Noise is either dropped or kept, so its size changes far faster with the quantiser than is usual.
TEST_F(DiracRate, ShortGopsOfSteadyNoiseKeepTheirSizeAtALowRate) {
  make("in.y4m", "color=gray:s=176x144:d=4,noise=alls=60:allf=t");
  ASSERT_EQ(encode("in.y4m -o pairs.mkv --strict --bitrate 200k --gop 2").status, 0);
  ASSERT_EQ(encode("in.y4m -o intra.mkv --strict --bitrate 200k --gop 1").status, 0);
  EXPECT_THAT(packet_bits("intra.mkv"),
              testing::AllOf(testing::SizeIs(100), testing::Each(testing::DoubleNear(8000, 5000))));
}

TEST_F(DiracRate, ARateThatIsNotReachedIsSaidWithTheRateThatWas) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 25);
  for (const auto& [rate, cause] :
       {std::pair{"500M", "the finest quantiser"},
        {"1k", "the coarsest quantiser"},
        {"400k --max-rate 400k --buffer 8k", "the buffer takes no more"}}) {
    const Outcome outcome = encode(fmt::format("in.y4m -o out.mkv --bitrate {}", rate));
    ASSERT_THAT(outcome.err, HasSubstr("was not reached; the video has "));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    const std::vector<double> bits = packet_bits("out.mkv");
    EXPECT_NEAR(std::stod(outcome.err.substr(outcome.err.find("video has ") + 10)),
                std::reduce(bits.begin(), bits.end()), 400);
  }
  output_of("ffmpeg -v error -i in.y4m -vf tpad=start=96 late.y4m");
  EXPECT_THAT(encode("late.y4m -o out.mkv --bitrate 200k --max-rate 200k").err,
              HasSubstr("the buffer takes no more"));
  EXPECT_THAT(encode("in.y4m -o out.mkv --max-rate 1k").err,
              HasSubstr("cannot be kept, first in the GOP at frame 0"));
  const Outcome small = encode("in.y4m -o out.mkv --max-rate 1M --buffer 100");
  EXPECT_THAT(small.err, HasSubstr(fmt::format("needs a buffer of {}",
                                               2 * std::ranges::max(packet_bits("out.mkv")))));
  for (const char* option : {"--bitrate", "--max-rate"})
    EXPECT_EQ(encode(fmt::format("in.y4m -o strict.mkv --strict {} 1k", option)).status, 1);
}

TEST_F(DiracRate, ContradictionsAreRefused) {
  for (const char* options : {"--buffer 1M", "--max-rate 1M --bitrate 2M",
                              "--max-rate 1M --lossless", "--max-rate fast", "--max-rate 0.1"})
    EXPECT_EQ(encode(fmt::format("in.y4m -o out.mkv {}", options)).status, 2) << options;
  EXPECT_EQ(run("wavebrook encode in.y4m -o out.vc2 --max-rate 1M").status, 2);
}

}  // namespace
}  // namespace wavebrook::test
