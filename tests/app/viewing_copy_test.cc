#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class ViewingCopy : public testing::Test, protected Shell {
 protected:
  void make_master(const std::string& name) const {
    output_of(
        "ffmpeg -v error -f lavfi -i testsrc2=size=160x120:rate=25:duration=1 -f lavfi -i "
        "sine=duration=1:sample_rate=96000 -ac 6 -pix_fmt yuv422p10le -c:v ffv1 -c:a pcm_s24le "
        "-metadata title=Holiday " +
        name);
  }
};

TEST_F(ViewingCopy, IsH264AndAacWithTheIndexFirst) {
  make_master("in.mkv");
  EXPECT_EQ(run("wavebrook filter in.mkv -o out.mp4 -q").err, "");
  EXPECT_THAT(run("wavebrook filter in.mkv -o strict.mp4 --strict").err,
              HasSubstr("reduced to 4:2:0 8-bit"));
  EXPECT_EQ(ffprobe("out.mp4", "stream=codec_name,profile,pix_fmt,start_time,duration,nb_frames",
                    "-select_streams v"),
            "h264,High,yuv420p,0.000000,1.000000,25\n");
  EXPECT_EQ(
      ffprobe("out.mp4", "stream=codec_name,profile,sample_rate,channels", "-select_streams a"),
      "aac,LC,48000,2\n");
  EXPECT_EQ(ffprobe("out.mp4", "format_tags=title"), "Holiday\n");
  EXPECT_EQ(output_of("grep -aoE 'moov|mdat' out.mp4 | head -2 | xargs"), "moov mdat\n");
  EXPECT_GT(std::stod(output_of(
                "ffmpeg -i out.mp4 -i in.mkv -lavfi psnr -f null - 2>&1 | grep -oP ' y:\\K\\S+'")),
            38);
  output_of("wavebrook filter in.mkv -o small.mp4 --crf 35");
  EXPECT_LT(read("small.mp4").size(), read("out.mp4").size());
  EXPECT_EQ(run("wavebrook filter in.mkv -o out.y4m -f median --crf 20").status, 2);
}

TEST_F(ViewingCopy, AnOddSizeIsNoted) {
  make_clip("in.mkv", "-vf setfield=tff -pix_fmt yuvj444p -c:v mjpeg -field_order tt", "97x63");
  EXPECT_THAT(run("wavebrook filter in.mkv -o out.mp4").err, HasSubstr("cropped to 96x62"));
  EXPECT_EQ(ffprobe("out.mp4", "stream=width,height,pix_fmt"), "96,62,yuv420p\n");
}

TEST_F(ViewingCopy, APhonesClipIsScaledAsItIsShown) {
  make_clip("flat.mp4");
  turn("flat.mp4", "in.mp4");
  EXPECT_THAT(run("wavebrook filter in.mp4 -o out.mp4 -f scale=0x48").err,
              HasSubstr("turned upright"));
  EXPECT_EQ(ffprobe("out.mp4", "stream=width,height:stream_side_data=rotation"), "32,48\n");
  output_of("wavebrook filter in.mp4 -o kept.mp4 --strict");
  EXPECT_THAT(ffprobe("kept.mp4", "stream_side_data=rotation"), HasSubstr("90"));
}

TEST_F(ViewingCopy, ABatchGoesOnWhereItStoppedAndRedoesWhatWasCutShort) {
  output_of("mkdir -p in/more");
  make_master("in/a.mkv");
  make_clip("in/more/b.y4m");
  const std::string command = "wavebrook filter in -o out/ --container mp4 -f scale=64x0";
  EXPECT_THAT(run(command).err, HasSubstr("2 done, 0 skipped"));
  EXPECT_EQ(ffprobe("out/more/b.mp4", "stream=codec_name,width"), "h264,64\n");
  EXPECT_THAT(run(command).err, HasSubstr("0 done, 2 skipped"));
  for (const char* lost : {"2000", "20"}) {
    output_of(fmt::format("truncate -s -{} out/a.mp4", lost));
    EXPECT_THAT(run(command).err, HasSubstr("1 done, 1 skipped")) << lost;
  }
  EXPECT_THAT(run(command + " --crf 30").err, HasSubstr("2 failed"));
}

TEST_F(ViewingCopy, EncodesBatchesTakeAContainerToo) {
  make_clip("a.y4m");
  EXPECT_THAT(run("wavebrook encode a.y4m -o out/ --container mov").err, HasSubstr("1 done"));
  EXPECT_THAT(run("wavebrook encode a.y4m -o out/ --container mov").err, HasSubstr("1 skipped"));
  EXPECT_EQ(ffprobe("out/a.mov", "stream=codec_name"), "dirac\n");
  EXPECT_EQ(run("wavebrook encode a.y4m -o out/ --container mp4").status, 2);
  EXPECT_EQ(run("wavebrook encode a.y4m -o a.mkv --container mov").status, 2);
}

}  // namespace
}  // namespace wavebrook::test
