#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Dirac : public testing::Test, protected Shell {
 protected:
  std::string said_by(const std::string& arguments) const {
    return output_of("wavebrook " + arguments + " 2>&1");
  }
  Bytes decoded(const std::string& name) const {
    said_by("decode --overwrite -o ours.yuv " + name);
    return read("ours.yuv");
  }
  std::string frame_times(const std::string& name) const {
    return output_of(
        "ffprobe -v error -select_streams v -show_entries frame=pts_time -of csv=p=0 " + name +
        " | awk -F, 'NF { if (!n++) first = $1; printf \"%.2f \", $1 - first }'");
  }
};

// With 1 % and 0.05 dB to spare. Tighten them when the encoder gets better.
TEST_F(Dirac, CompressesTheDemoClipAsWellAsEver) {
  output_of(fmt::format(
      "ffmpeg -v error -i '{}/assets/cockatoo-720p.mp4' -vf crop=480:272 -frames:v 48 in.y4m",
      source_folder().string()));
  const auto report =
      nlohmann::json::parse(output_of("wavebrook encode in.y4m -o out.drc --psnr --json"));
  EXPECT_LT(report["bytes"], 127'000);
  EXPECT_GT(report["quality"]["psnr"], 49.0);
}

TEST_F(Dirac, VerifiesAgainstEitherBackend) {
  make_clip("in.y4m");
  EXPECT_THAT(said_by("encode in.y4m -o a.drc -e"), HasSubstr(" and reference agree"));
  EXPECT_THAT(said_by("encode in.y4m -o b.drc -e --against cpu --backend reference"),
              HasSubstr("reference and cpu agree"));
  EXPECT_THAT(said_by("decode a.drc -o a.yuv -e --against cpu --backend cpu"),
              HasSubstr("compared with itself"));
  EXPECT_EQ(run("wavebrook encode in.y4m -o c.drc --against cpu").status, 2);
  EXPECT_EQ(run("wavebrook encode in.y4m -o c.drc -e --against gpu").status, 2);
}

TEST_F(Dirac, EveryContainerHasTheRightFramesAtTheRightTimes) {
  output_of(
      "ffmpeg -v error -f lavfi -i testsrc=s=96x64:d=2 -f lavfi -i sine=d=2 -vf "
      "\"select='mod(n,7)-3'\" -fps_mode vfr -pix_fmt yuv420p -c:v ffv1 -c:a mp2 in.mkv");
  const Bytes source = ffmpeg_decode("in.mkv");
  for (const std::string name : {"out.mkv", "out.mov", "out.ts"}) {
    SCOPED_TRACE(name);
    said_by("encode in.mkv --profile dirac --gop 20 --lossless -o " + name);
    EXPECT_TRUE(same_bytes(ffmpeg_decode(name), source));
    EXPECT_TRUE(same_bytes(decoded(name), source));
    EXPECT_EQ(frame_times(name), frame_times("in.mkv"));
    said_by("decode --overwrite -o back.mkv " + name);
    EXPECT_EQ(frame_times("back.mkv"), frame_times("in.mkv"));
    EXPECT_THAT(ffprobe(name, "stream=codec_type"), HasSubstr("audio"));
  }
}

TEST_F(Dirac, ADrcFileIsDiracAndWarnsOfFfmpeg) {
  make_clip("in.y4m");
  const std::string said = said_by("encode in.y4m -o out.drc -e -p --psnr");
  for (const char* part :
       {"as Dirac", "-fps_mode passthrough", "and reference agree", "Speedup", "overall  PSNR"})
    EXPECT_THAT(said, HasSubstr(part));
  EXPECT_THAT(said_by("decode out.drc -o out.y4m -e -p"), HasSubstr("and reference agree"));
  EXPECT_THAT(said_by("probe out.drc"),
              testing::ContainsRegex("picture 2: B, [0-9]+ bytes, .* from 0 and 4"));
  EXPECT_THAT(said_by("probe --check out.drc"), HasSubstr("5 pictures"));
  EXPECT_EQ(output_of("wavebrook probe --json out.drc | python3 -c \"import json, sys; "
                      "print(*[p['type'] for p in json.load(sys.stdin)['pictures']])\""),
            "I P B B B\n");
}

TEST_F(Dirac, ASceneCutStartsAGopWithoutMovingTheGrid) {
  output_of(
      "ffmpeg -v error -f lavfi -i 'testsrc2=s=192x128:d=0.52[a]; "
      "mandelbrot=s=192x128,trim=end_frame=17[b]; [a][b]concat' -pix_fmt yuv420p in.y4m");
  said_by("encode in.y4m -o out.drc --gop 20");
  EXPECT_EQ(
      output_of("wavebrook probe -q out.drc | sed -n 's/  picture \\(.*\\): I,.*/\\1/p' | xargs"),
      "0 13 20\n");
}

TEST_F(Dirac, DeepSourcesAreReducedAndSaidOrKept) {
  make_clip("in.y4m", "-pix_fmt yuv422p10le", "128x32", 2);
  EXPECT_THAT(said_by("encode in.y4m -o 8.drc"), HasSubstr("10 bits are reduced to 8"));
  EXPECT_THAT(run("wavebrook encode in.y4m -o no.drc --lossless").err,
              HasSubstr("cannot be kept without loss"));
  EXPECT_THAT(said_by("encode in.y4m -o 10.drc --gop 1 --lossless"), HasSubstr("Proved lossless"));
  EXPECT_TRUE(same_bytes(ffmpeg_decode("10.drc"), ffmpeg_decode("in.y4m")));
}

TEST_F(Dirac, TheBitrateIsMetWhateverTheThreads) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 250);
  said_by("encode in.y4m -o one.drc --bitrate 200k --effort 1 --threads 1");
  said_by("encode in.y4m -o many.drc --bitrate 200k --effort 1 --threads 16");
  EXPECT_NEAR(read("one.drc").size(), 250'000, 7500);
  EXPECT_TRUE(same_bytes(read("many.drc"), read("one.drc")));
}

TEST_F(Dirac, ADamagedStreamGivesWhatIsLeftAndFails) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 12);
  said_by("encode in.y4m -o out.drc --gop 4");
  Bytes bytes = read("out.drc");
  const Bytes whole = decoded("out.drc");
  bytes.erase(bytes.begin() + 20, bytes.begin() + 200);
  write("bad.drc", bytes);
  const Outcome outcome = run("wavebrook decode bad.drc -o bad.yuv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("it is damaged"));
  EXPECT_TRUE(same_bytes(read("bad.yuv"), std::span(whole).subspan(whole.size() / 3)));
  EXPECT_EQ(run("wavebrook probe bad.drc").status, 1);
}

TEST_F(Dirac, OptionsOfTheOtherFormatAreRefused) {
  for (const char* options :
       {"-o a.drc --ratio 4", "-o a.drc --field-coding", "-o a.drc --qindex 61", "-o a.drc --gop 0",
        "-o a.drc --effort 5", "-o a.drc --wavelet daubechies", "-o a.vc2 --gop 8"}) {
    EXPECT_EQ(run(fmt::format("wavebrook encode in.y4m {}", options)).status, 2) << options;
  }
}

}  // namespace
}  // namespace wavebrook::test
