// Numbered images as scanners and renderers leave them.
#include "tests/support/recipes.h"

namespace wavebrook::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Images = Recipes;

TEST_F(Images, StartAtAnyNumberAndGoOnPastGaps) {
  make(R"(ff $V -frames:v 10 -start_number 1001 n%04d.png; rm n1009.png; echo no >n1003.png)");
  expect_loss("encode n%04d.png --rate 24 --lossless -o out.mkv", "n1003.png");
  EXPECT_THAT(encode("n%04d.png --rate 24 -o out.mkv"),
              AllOf(HasSubstr("n1009.png is missing"), HasSubstr("n1003.png cannot be read")));
  EXPECT_EQ(frames_in("out.mkv"), 8);
}

TEST_F(Images, ACutOffJpegIsNamed) {
  make("ff $V -frames:v 5 d%d.jpg; truncate -s 1200 d3.jpg");
  expect_loss("encode d%d.jpg --rate 25 --lossless -o out.mkv", "d3.jpg is damaged");
}

TEST_F(Images, OnlyTheFilesOwnNameIsAPattern) {
  make("mkdir 100%; ff $V -frames:v 3 in.y4m");
  output_of("wavebrook filter in.y4m -f median -o 100%/f%02d.png");
  encode("100%/f%02d.png -o out.mkv");
  EXPECT_EQ(frames_in("out.mkv"), 3);
}

TEST_F(Images, ARunInAFolderIsOneVideoOfABatch) {
  make(
      R"(mkdir -p in/reel1; ff $V -frames:v 4 -start_number 86400 in/reel1/take3_%07d_v2.dpx; ff $V -frames:v 2 in/photo%d.jpg)");
  EXPECT_THAT(encode("in -o out/ --rate 24 --lossless --strict"), HasSubstr("1 done"));
  EXPECT_EQ(output_of("ls out"), "reel1.mkv\n");
  EXPECT_EQ(frames_in("out/reel1.mkv"), 4);
  EXPECT_THAT(encode("in -o out/ --rate 24 --lossless --strict"), HasSubstr("1 skipped"));
}

TEST_F(Images, LinearLightGetsATransferCurveOrItsLabel) {
  make(
      R"sh(python3 -c "import struct; open('grey', 'wb').write(struct.pack('<f', 0.18) * 3 * 32 * 32)"
      ff -f rawvideo -pix_fmt gbrpf32le -s 32x32 -i grey in.exr)sh");
  expect_loss("encode in.exr --qindex 0 --pix-fmt yuv444p -o out.mkv", "linear light");
  const bool stays_linear =
      output_of("wavebrook probe --json out.mkv").find("linear") != std::string::npos;
  EXPECT_NEAR(ffmpeg_decode("out.mkv")[0], stays_linear ? 55 : 105, 1);
}

TEST_F(Images, AreWrittenUpright) {
  make(R"(ff $V -frames:v 1 plain.mp4
      ff -display_rotation 90 -i plain.mp4 -c copy in.mp4 || ff -i plain.mp4 -c copy -metadata:s:v rotate=90 in.mp4)");
  encode("in.mp4 -o out.mov");
  output_of("wavebrook decode out.mov -o out.png");
  EXPECT_EQ(ffprobe("out.png", "stream=width,height"), "64,96\n");
}

}  // namespace
}  // namespace wavebrook::test
