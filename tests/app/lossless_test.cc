// Lossless means that the source's samples come back.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Lossless : public testing::Test, protected Shell {
 protected:
  // Noise in every bit.
  void make_noise(const std::string& format, const std::string& size,
                  const std::string& options = "") {
    write("noise", random_.bytes(200'000));
    output_of(
        fmt::format("ffmpeg -v error -y -f rawvideo -pix_fmt gbrp16le -s {} -i noise -frames:v 2 "
                    "-pix_fmt {} {} -c:v rawvideo in.nut",
                    size, format, options));
  }
  Bytes restored(const std::string& name) const {
    output_of("wavebrook decode --overwrite --strict --pix-fmt source -o back.yuv " + name);
    return read("back.yuv");
  }
  // Of those that FFmpeg can convert to and from, a seeded choice. An effort of 20 takes them all.
  std::vector<std::string> some_formats() {
    return random_.some_of(
        rounds(12),
        words_of("ffmpeg -v error -pix_fmts | awk '/^IO/ && $2 != \"=\" { print $2 }'"));
  }

  Random random_{3};
};

TEST_F(Lossless, WidensReversiblyAndPassesStrict) {
  for (const auto& [format, size] : {std::pair{"yuv411p", "96x48"},
                                     {"yuv410p", "98x50"},
                                     {"yuv440p", "96x48"},
                                     {"gray", "96x48"},
                                     {"gray10le", "33x13"},
                                     {"yuv420p", "33x13"},
                                     {"yuv422p9le", "35x48"},
                                     {"rgb24", "33x13"},
                                     {"gbrp10le", "96x48"},
                                     {"rgb48be", "96x48"}}) {
    SCOPED_TRACE(format);
    make_noise(format, size);
    EXPECT_THAT(
        output_of("wavebrook encode in.nut --lossless --strict -e --overwrite -o out.mkv 2>&1"),
        HasSubstr("Proved lossless"));
    EXPECT_TRUE(same_bytes(restored("out.mkv"), ffmpeg_decode("in.nut")));
    output_of("wavebrook verify out.mkv --source in.nut --strict");
  }
}

TEST_F(Lossless, RestoresAnyPixelFormatOrSaysWhyNot) {
  for (const std::string& format : some_formats()) {
    SCOPED_TRACE(format);
    make_noise(format, "40x18");
    if (ffprobe("in.nut", "stream=pix_fmt") != format + "\n") continue;
    const Outcome outcome =
        run("wavebrook encode in.nut --lossless --strict --overwrite -o out.vc2");
    if (outcome.status == 0) {
      EXPECT_TRUE(same_bytes(restored("out.vc2"), ffmpeg_decode("in.nut")));
    } else {
      EXPECT_THAT(outcome.err, HasSubstr("coding " + format + " would lose"));
    }
  }
}

TEST_F(Lossless, AnyPixelFormatKeepsItsColoursWithoutIt) {
  std::vector<std::string> formats = some_formats();
  formats.insert(formats.end(), {"pal8", "gray16le"});
  for (const std::string& format : formats) {
    SCOPED_TRACE(format);
    output_of(fmt::format(
        R"(ffmpeg -v error -y -f lavfi -i color=0x20D040:s=32x32:d=0.04,format=rgb24 -sws_dither none -pix_fmt {} -c:v rawvideo in.nut)",
        format));
    if (ffprobe("in.nut", "stream=pix_fmt") != format + "\n") continue;
    output_of("wavebrook encode in.nut --qindex 0 --overwrite -o out.mkv");
    const auto colour_of = [&](const std::string& name) {
      const Bytes pixels =
          ffmpeg_decode(name + " -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24");
      std::vector<double> mean(3);
      for (size_t i = 0; i < pixels.size(); ++i) mean[i % 3] += pixels[i] / (32.0 * 32);
      return mean;
    };
    EXPECT_THAT(colour_of("out.mkv"),
                testing::Pointwise(testing::DoubleNear(2), colour_of("in.nut")));
  }
}

TEST_F(Lossless, AScanComesBackAsImagesAndAsFfv1) {
  make_noise("gbrp10le", "96x48");
  output_of("ffmpeg -v error -i in.nut -start_number 86400 scan%06d.dpx");
  EXPECT_THAT(
      output_of("wavebrook encode scan%06d.dpx --rate 24 --lossless --strict -o out.mkv 2>&1"),
      HasSubstr("false colours"));
  output_of("wavebrook decode out.mkv -o back%d.dpx && wavebrook decode out.mkv -o back.mkv");
  EXPECT_TRUE(same_bytes(read("back86400.dpx"), read("scan086400.dpx")));
  EXPECT_TRUE(same_bytes(ffmpeg_decode("back.mkv"), ffmpeg_decode("in.nut")));
}

TEST_F(Lossless, SaysWhatWasProvedAfterAConversion) {
  make_noise("yuv444p", "96x48");
  const Outcome outcome =
      run("wavebrook encode in.nut --lossless --pix-fmt yuv422p --json -o out.mkv");
  EXPECT_THAT(outcome.err, HasSubstr("its conversion to yuv422p, which cannot be undone"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("Proved lossless")));
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["proved_lossless"], false);
  EXPECT_EQ(run("wavebrook verify out.mkv --source in.nut --strict").status, 1);
}

TEST_F(Lossless, WidenedChromaStaysInItsField) {
  output_of(R"(set -e
      ffmpeg -v error -f lavfi -i "color=s=96x64:d=0.04,format=yuv420p,geq=128:'60+140*mod(Y,2)':128" -vf setfield=tff -c:v ffv1 in.mkv
      wavebrook encode in.mkv --pix-fmt yuv422p --lossless -o out.mkv)");
  const Bytes planes = ffmpeg_decode("out.mkv");
  for (int y = 0; y < 64; ++y) EXPECT_EQ(planes[96 * 64 + 48 * y], y % 2 == 0 ? 60 : 200) << y;
  EXPECT_TRUE(same_bytes(restored("out.mkv"), ffmpeg_decode("in.mkv")));
}

TEST_F(Lossless, EachPictureTakesAWaveletThatSuitsIt) {
  output_of(R"sh(ffmpeg -v error -f lavfi -i testsrc=s=512x256 -frames:v 2 -strict -1 \
      -vf "format=yuv444p10le,geq='512+400*sin(X/9)*cos(Y/7)':'512+300*sin(X/13+Y/5)':512:enable='eq(n,0)'" in.y4m)sh");
  for (const std::string profile : {"hq", "dirac --gop 1"}) {
    const std::string encode =
        "wavebrook encode in.y4m --lossless --overwrite --json --profile " + profile;
    const auto report = nlohmann::json::parse(output_of(encode + " -o out.mkv"));
    const auto pictures =
        nlohmann::json::parse(output_of("wavebrook probe out.mkv --json"))["pictures"];
    EXPECT_NE(pictures[0]["wavelet"], pictures[1]["wavelet"]);
    EXPECT_EQ(report["wavelet"], pictures[0]["wavelet"]);
    EXPECT_EQ(report["depth"], pictures[0]["depth"]);
    EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_decode("in.y4m")));
    const auto fixed =
        nlohmann::json::parse(output_of(encode + " --wavelet legall --depth 4 -o fixed.mkv"));
    EXPECT_EQ(fixed["wavelet"], "legall");
    EXPECT_LT(report["bytes"].get<double>(), 0.92 * fixed["bytes"].get<double>()) << profile;
  }
}

}  // namespace
}  // namespace wavebrook::test
