// What VC-2 makes of real pictures, as FFmpeg decodes and measures them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

class PictureQuality : public testing::Test, public Shell {
 protected:
  // Shrinking hides the clip's own compression.
  void make_photograph(const std::string& name, const std::string& pixel_format) const {
    output_of(
        fmt::format("ffmpeg -v error -i '{}' -vf scale=384:224,noise=alls=4,format={} -frames:v 1 "
                    "-strict -1 {}",
                    (source_folder() / "assets/cockatoo-720p.mp4").string(), pixel_format, name));
  }
  nlohmann::json encode(const std::string& arguments) const {
    return nlohmann::json::parse(output_of("wavebrook encode --overwrite --json -q " + arguments));
  }
  double psnr(const std::string& a, const std::string& b) const {
    const std::string log =
        output_of(fmt::format("ffmpeg -i {} -i {} -lavfi psnr -f null - 2>&1", a, b));
    return std::stod(log.substr(log.rfind("average:") + 8));
  }
  double loss_in_ten_generations(const std::string& source, const std::string& options) const {
    output_of(
        fmt::format("cp {} 0.vc2.y4m && for i in {{1..10}}; do wavebrook encode $((i - 1)).vc2.y4m "
                    "-q -o - {} | "
                    "wavebrook decode - -q --overwrite -o $i.vc2.y4m || exit; done",
                    source, options));
    return psnr(source, "1.vc2.y4m") - psnr(source, "10.vc2.y4m");
  }
};

// Finer quantisers than these drown in the decoder's own rounding: see docs/formats.md.
TEST_F(PictureQuality, TenGenerationsLoseLessThanOneDecibel) {
  make_photograph("8.y4m", "yuv420p");
  make_photograph("10.y4m", "yuv422p10le");
  int turn = 0;
  for (const std::string_view wavelet : kWaveletNames) {
    for (const char* profile : {"hq", "ld"}) {
      constexpr std::pair<const char*, int> kCases[] = {
          {"10.y4m", 6}, {"8.y4m", 12}, {"10.y4m", 20}};
      const auto [source, ratio] = kCases[turn++ % std::size(kCases)];
      const std::string options =
          fmt::format("--profile {} --wavelet {} --ratio {}", profile, wavelet, ratio);
      EXPECT_LT(loss_in_ten_generations(source, options), 1) << source << " " << options;
    }
  }
  EXPECT_LT(loss_in_ten_generations("10.y4m", ""), 1);
}

TEST_F(PictureQuality, WaveletsWithoutAShiftHardlyDecayAtAnyRatio) {
  make_photograph("in.y4m", "yuv420p");
  for (const char* options : {"--wavelet haar --ratio 3", "--wavelet fidelity --ratio 4",
                              "--wavelet haar --ratio 4 --profile ld"})
    EXPECT_LT(loss_in_ten_generations("in.y4m", options), 0.5) << options;
}

TEST_F(PictureQuality, DecodedSamplesAreNoBrighterThanTheSource) {
  make_photograph("in.y4m", "yuv420p");
  const auto mean = [](const Bytes& samples) {
    return std::accumulate(samples.begin(), samples.end(), 0.0) /
           static_cast<double>(samples.size());
  };
  const double source = mean(ffmpeg_decode("in.y4m"));
  for (const char* wavelet : {"dd97", "legall", "dd137", "haar-shift", "fidelity"}) {
    for (const char* options : {"--depth 2", "--depth 3 --profile ld", "--depth 3 --qindex 16"}) {
      encode(fmt::format("in.y4m -o out.vc2 --wavelet {} {}", wavelet, options));
      EXPECT_NEAR(mean(ffmpeg_decode("out.vc2")), source, 0.25) << wavelet << " " << options;
    }
  }
}

TEST_F(PictureQuality, ARateThatHoldsTheWholePictureIsLossless) {
  make_photograph("in.y4m", "yuv420p");
  for (const std::string_view wavelet : kWaveletNames) {
    for (const char* profile : {"hq", "ld"}) {
      EXPECT_TRUE(
          encode(fmt::format("in.y4m -o out.vc2 --psnr --ratio 0.7 --wavelet {} --profile {}",
                             wavelet, profile))["quality"]["exact"])
          << wavelet << " " << profile;
    }
  }
}

TEST_F(PictureQuality, EachPictureTakesTheWaveletThatSuitsIt) {
  make_photograph("photo.y4m", "yuv444p");
  output_of(fmt::format(
      "ffmpeg -v error -i '{}' -vf crop=384:224:0:0,format=yuv444p,setsar=1 -r 20 chart.y4m && "
      "(cat photo.y4m; tail -n +2 chart.y4m; tail -n +2 photo.y4m) > in.y4m",
      (source_folder() / "assets/speed.png").string()));
  const auto frames_with = [&](const std::string& options) {
    return encode("in.y4m --psnr --ratio 24 --threads 1 " + options)["quality"]["frames"];
  };
  const nlohmann::json fixed = frames_with("-o fixed.vc2 --wavelet dd137");
  const nlohmann::json chosen = frames_with("-o chosen.vc2");
  EXPECT_EQ(chosen[0]["psnr"], fixed[0]["psnr"]);
  EXPECT_GT(chosen[1]["psnr"], fixed[1]["psnr"].get<double>() + 3);
  EXPECT_EQ(chosen[2]["psnr"], fixed[2]["psnr"]);
  output_of("wavebrook decode chosen.vc2 -o ours.y4m");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("chosen.vc2"), ffmpeg_decode("ours.y4m")));
}

TEST_F(PictureQuality, LowDelayGoesDeeperUnlessItsDcValuesAreTooLargeForFfmpeg) {
  make_photograph("photo.y4m", "yuv422p10le");
  EXPECT_EQ(encode("photo.y4m -o out.vc2 --profile ld")["depth"], 4);
  output_of(
      "ffmpeg -v error -f lavfi -i "
      "\"color=s=1024x128,format=yuv444p10le,geq=1023*lt(mod(X\\,65)\\,36)*between(Y\\,22\\,57):"
      "512:512\" "
      "-frames:v 1 -strict -1 squares.y4m");
  EXPECT_EQ(encode("squares.y4m -o out.vc2 --profile ld --wavelet legall")["depth"], 3);
}

TEST_F(PictureQuality, TheDefaultEffortLooksBetterThanTheFastest) {
  make_photograph("in.y4m", "yuv420p");
  const auto psnr_at = [&](int effort) -> double {
    return encode(
        fmt::format("in.y4m -o out.vc2 --psnr --ratio 16 --effort {}", effort))["quality"]["psnr"];
  };
  EXPECT_GT(psnr_at(2), psnr_at(1) + 0.3);
}

}  // namespace
}  // namespace wavebrook::test
