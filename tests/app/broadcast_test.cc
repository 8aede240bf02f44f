// Recordings whose clocks, tracks and programmes are not as in a tidy file.
#include "tests/support/recipes.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using Broadcast = Recipes;

TEST_F(Broadcast, AClockThatWrapsOrLeapsBecomesARunningTime) {
  make(R"(ff $V -t 4 -output_ts_offset 95440 wraps.ts
      for offset in 0 5000; do ff $V -t 1 -output_ts_offset $offset -f mpegts -; done >leaps.ts)");
  encode("wraps.ts --strict -o out.mov");
  EXPECT_EQ(frames_in("out.mov"), 100);
  EXPECT_NEAR(seconds_of("out.mov"), 4, 0.01);
  expect_loss("encode leaps.ts -o out.mkv", "clock jumps");
  EXPECT_NEAR(seconds_of("out.mkv"), 2, 0.01);
}

TEST_F(Broadcast, ReadingGoesOnAfterAHole) {
  make(R"(ff $V -vf noise=alls=40:allf=t -frames:v 250 -q:v 2 in.ts
      dd if=/dev/zero of=in.ts bs=1k seek=300 count=256 conv=notrunc status=none)");
  expect_loss("encode in.ts -o out.mkv", "damaged");
  EXPECT_NEAR(frames_in("out.mkv"), ffmpeg_decode("in.ts").size() / (96 * 64 * 1.5), 1);
  EXPECT_NEAR(seconds_of("out.mkv"), 10, 0.05);
}

TEST_F(Broadcast, SoundThatStartsLateIsKept) {
  make(R"(ff $V -itsoffset 8 $A -t 10 late.ts; ff $V -itsoffset 20 $A -t 22 late.mpg)");
  for (const auto& [input, start] : {std::pair{"late.ts", 8}, {"late.mpg", 20}}) {
    encode(fmt::format("{} --strict -o out.mkv", input));
    EXPECT_NEAR(std::stod(ffprobe("out.mkv", "packet=pts_time", "-select_streams a")), start, 0.1);
    EXPECT_EQ(frames_in("out.mkv"), 25 * (start + 2));
  }
  expect_loss("encode - <late.mpg -o out.mkv", "starts too late");
}

TEST_F(Broadcast, OneProgrammeIsTaken) {
  make(
      R"(ff $V -f lavfi -i smptebars=s=128x96 $A -f lavfi -i sine=r=32000 -t 1 -map 0 -map 2 -map 1 -map 3 \
      -program st=0:st=1 -program st=2:st=3 in.ts)");
  const auto tracks = [&] { return ffprobe("out.mkv", "stream=width,sample_rate"); };
  expect_loss("encode in.ts -o out.mkv", "of the programmes 1, 2, only 2 is kept");
  EXPECT_EQ(tracks(), "128\n32000\n");
  encode("in.ts --program 1 --strict -o out.mkv");
  EXPECT_EQ(tracks(), "96\n48000\n");
  EXPECT_THAT(run("wavebrook encode in.ts --program 3 -o no.mkv").err, HasSubstr("only 1, 2"));
}

TEST_F(Broadcast, ChangesMidwayGetANote) {
  make(
      R"(two() { name=$1; shift; for options; do ff $V -t 0.2 $options -f mpeg2video -; done >$name.m2v; }
      two aspect '-aspect 4:3' '-aspect 16:9'
      two colour '-colorspace bt709' '-colorspace smpte170m'
      for rate in 25 30; do ff $V -t 2 -r $rate -f h264 -; done >rate.h264
      for channels in 1 2; do ff $V $A -t 1 -ac $channels -output_ts_offset $channels -f mpegts -; done >sound.ts)");
  expect_loss("encode aspect.m2v -o out.mkv", "the pixel aspect changes");
  expect_loss("encode colour.m2v -o out.mkv", "the colour changes");
  expect_loss("encode rate.h264 -o out.mkv", "the frame rate changes");
  EXPECT_THAT(encode("sound.ts -o out.mkv"), HasSubstr("changes from 1 channels"));
}

TEST_F(Broadcast, HevcFieldsAreWovenIntoFrames) {
  make(R"(ff $V -t 0.2 source.y4m
      ff -i source.y4m -vf setfield=tff,separatefields -c:v libx265 -x265-params log-level=none:interlace=tff:lossless=1 in.ts)");
  encode("in.ts --lossless -o out.mkv");
  EXPECT_EQ(ffprobe("out.mkv", "stream=width,height,r_frame_rate"), "96,64,25/1\n");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_decode("source.y4m")));
}

TEST_F(Broadcast, ATinyTransportStreamCanBeReadAgain) {
  make("ff -f lavfi -i color=s=32x32 -frames:v 3 in.y4m");
  encode("in.y4m --profile dirac -o out.ts");
  EXPECT_EQ(frames_in("out.ts"), 3);
  output_of("wavebrook verify --strict out.ts");
}

TEST_F(Broadcast, AnySoundPlaysInAnyContainer) {
  std::vector<std::string> codecs = Random(5).some_of(
      rounds(5), words_of("ffmpeg -v error -encoders | awk '/^ A/ && $2 != \"=\" { print $2 }'"));
  codecs.insert(codecs.end(), {"wmav2", "adpcm_swf"});
  const auto samples_in = [&](const std::string& name) {
    return std::stod(
        output_of("ffmpeg -v error -i " + name + " -vn -ac 1 -ar 8000 -f u8 - | wc -c"));
  };
  for (const std::string& codec : codecs) {
    // The first container and rate that FFmpeg itself can write and play.
    const std::string input = output_of(fmt::format(R"(rm -f in.*
        for name in in.nut in.avi in.mov in.mkv in.flv in.ts; do for rate in 48000 44100 8000 16000; do
          ffmpeg -v quiet -y -f lavfi -i testsrc2=s=96x64 -f lavfi -i sine=r=$rate -t 1 -c:a {} -strict -2 $name &&
            samples=$(ffmpeg -v quiet -xerror -i $name -vn -af aresample=8000:async=1 -ac 1 -f u8 - | wc -c) &&
            ((samples > 7000 && samples < 10000)) && echo -n $name && exit 0
        done; done; true)",
                                                    codec));
    if (input.empty()) continue;
    for (const std::string output : {"out.mkv", "out.mov", "out.ts"}) {
      const std::string said = encode(fmt::format("{} -o {}", input, output));
      EXPECT_NEAR(samples_in(output), samples_in(input), 800)
          << codec << " in " << input << ": " << said;
    }
  }
}

}  // namespace
}  // namespace wavebrook::test
