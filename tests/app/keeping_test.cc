// What a transcode keeps of its source beside the samples, and what it says of the rest.
#include "tests/support/recipes.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Keeping : public Recipes {
 protected:
  void make(const std::string& options, double seconds = 1) const {
    output_of(
        fmt::format("ffmpeg -v error -y -f lavfi -i testsrc=s=96x64:d={0},format=yuv420p -f lavfi "
                    "-i sine=d={0}:r=48000 {1}",
                    seconds, options));
  }
  std::string sound_of(const std::string& name) const {
    return output_of("ffmpeg -v error -i " + name + " -vn -f md5 -");
  }
  // When the last packet of a stream ends.
  double end_of(const std::string& name, const char* stream) const {
    return std::stod(output_of(fmt::format(
        "ffprobe -v error -select_streams {} -show_entries packet=pts_time,duration_time -of "
        "csv=p=0 {} | awk -F, '$1 + $2 > end {{ end = $1 + $2 }} END {{ print end }}'",
        stream, name)));
  }
};

TEST_F(Keeping, ChaptersTagsTimecodeAndAttachments) {
  output_of(
      R"(printf ';FFMETADATA1\ncomment=Tape 7\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=One\n[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=10\ntitle=Grüße\n' >meta.txt)");
  make(
      "-i meta.txt -map_metadata 2 -timecode 10:00:00:20 -attach meta.txt -metadata:s:t "
      "mimetype=text/plain -c:a aac in.mkv");
  for (const std::string name : {"out.mkv", "out.mov"}) {
    encode("in.mkv -o " + name);
    EXPECT_THAT(ffprobe(name, "chapter_tags=title"), HasSubstr("One\nGrüße"));
    EXPECT_THAT(ffprobe(name, "format_tags:stream_tags"),
                testing::AllOf(HasSubstr("Tape 7"), HasSubstr("10:00:00:20")));
  }
  EXPECT_THAT(ffprobe("out.mkv", "stream=codec_type"), HasSubstr("attachment"));
  EXPECT_THAT(encode("out.mov -o again.mkv"), Not(HasSubstr("note:")));
  EXPECT_THAT(encode("in.mkv -o out.ts"), testing::AllOf(HasSubstr("cannot hold chapters"),
                                                         HasSubstr("cannot hold the timecode")));
  encode("in.mkv --start 15 -o late.mkv");
  EXPECT_THAT(ffprobe("late.mkv", "chapter_tags=title:stream_tags=timecode"),
              testing::AllOf(Not(HasSubstr("One")), HasSubstr("10:00:01:10")));
  EXPECT_NEAR(end_of("late.mkv", "v"), 0.4, 0.03);
  EXPECT_NEAR(end_of("late.mkv", "a"), 0.4, 0.05);
}

TEST_F(Keeping, AnExcerptStartsAtZeroThoughTheSourcesPictureStartsLate) {
  output_of(R"(printf ';FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=16\nEND=20\n' >meta.txt)");
  make(
      "-i meta.txt -vf setpts=PTS+15 -fps_mode passthrough -af apad=pad_dur=0.6 "
      "-timecode 10:00:00:00 -c:v ffv1 -c:a pcm_s16le in.mkv",
      2);
  output_of(
      R"(for part in 1 2; do wavebrook encode in.mkv --start 20 --part $part/2 -o $part.vc2; done
      wavebrook filter in.mkv --start 20 -o copy.mp4; wavebrook encode in.mkv --start 20 -o out.mkv
      wavebrook join 1.vc2 2.vc2 -o joined.mkv; wavebrook join 1.vc2 2.vc2 -o joined.mov)");
  for (const std::string name : {"copy.mp4", "out.mkv", "joined.mkv", "joined.mov"}) {
    EXPECT_NEAR(end_of(name, "v"), 1.2, 0.03) << name;
    EXPECT_NEAR(end_of(name, "a"), 1.2, 0.05) << name;
    EXPECT_THAT(ffprobe(name, "format_tags=timecode:stream_tags=timecode"),
                HasSubstr("10:00:00:20"))
        << name;
  }
  EXPECT_NEAR(std::stod(ffprobe("out.mkv", "chapter=start_time")), 0.2, 0.001);
  output_of("wavebrook encode in.mkv --start 20 --lossless -o master.mov --framemd5 list.md5");
  const std::string times = " | grep -v '^#' | cut -d, -f3";
  EXPECT_EQ(output_of("cat list.md5" + times),
            output_of("ffmpeg -v error -i master.mov -an -f framemd5 -" + times));
}

TEST_F(Keeping, TracksThatAContainerCannotHoldAreCodedAgain) {
  output_of("printf '1\\n00:00:00,200 --> 00:00:00,700\\nGrüße\\n' >text.srt");
  make("-i text.srt -c:a flac -metadata:s:a language=fra in.mkv");
  const std::string said = encode("in.mkv -o out.mov");
  EXPECT_THAT(said, HasSubstr("(flac audio) is re-encoded as pcm_s16le"));
  EXPECT_THAT(said, HasSubstr("subtitle) is re-encoded as mov_text"));
  EXPECT_EQ(sound_of("out.mov"), sound_of("in.mkv"));
  EXPECT_THAT(ffprobe("out.mov", "stream_tags=language"), HasSubstr("fra"));
  EXPECT_THAT(encode("out.mov -o back.mkv"), HasSubstr("re-encoded as subrip"));
  EXPECT_THAT(output_of("ffmpeg -v error -i back.mkv -f srt -"),
              testing::AllOf(HasSubstr("00:00:00,200 --> 00:00:00,700"), HasSubstr("Grüße")));
  EXPECT_THAT(encode("in.mkv -o out.ts"), HasSubstr("re-encoded as aac"));
  EXPECT_NEAR(end_of("out.ts", "a"), end_of("out.ts", "v"), 0.05);
}

TEST_F(Keeping, RotationIsKeptOrApplied) {
  make("plain.mp4", 0.2);
  for (const int angle : {90, 180, 270}) {
    SCOPED_TRACE(angle);
    turn("plain.mp4", "in.mp4", angle);
    EXPECT_THAT(encode("in.mp4 --lossless -o out.mov"), Not(HasSubstr("turned")));
    EXPECT_THAT(encode("in.mp4 --lossless --profile dirac -e -o out.mkv"),
                HasSubstr("turned upright"));
    for (const char* name : {"out.mov", "out.mkv"})
      EXPECT_TRUE(same_bytes(ffmpeg_decode(name), ffmpeg_decode("in.mp4"))) << name;
  }
}

TEST_F(Keeping, HdrLabelsAndMetadata) {
  make(
      "-an -c:v libx265 -pix_fmt yuv420p10le -vf "
      "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc -x265-params "
      "'log-level=none:max-cll=987,321:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP("
      "15635,16450)L(10000000,1)' in.mp4",
      0.2);
  for (const std::string profile : {"hq", "dirac --gop 1"}) {
    EXPECT_THAT(encode("in.mp4 -o first.mkv --profile " + profile),
                HasSubstr("show HDR as BT.709"));
    encode("first.mkv -o second.mkv");
    EXPECT_THAT(output_of("ffprobe -v error -nofind_stream_info -show_streams second.mkv"),
                testing::AllOf(HasSubstr("smpte2084"), HasSubstr("bt2020nc"),
                               HasSubstr("max_content=987"), HasSubstr("max_luminance=1000")));
  }
}

TEST_F(Keeping, AnEditListHidesPicturesAndSoundAlike) {
  make("-g 50 whole.mp4", 2);
  output_of("ffmpeg -v error -ss 1.2 -i whole.mp4 -c copy in.mp4");
  encode("in.mp4 --lossless -o out.mkv");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_decode("in.mp4")));
  EXPECT_NEAR(end_of("out.mkv", "a"), 0.8, 0.05);
  EXPECT_GT(std::stod(ffprobe("out.mkv", "packet=pts_time", "-select_streams a")), -0.11);
}

TEST_F(Keeping, SoundStaysWithItsPictureWhereTheClockJumpsBack) {
  make("one.ts");
  output_of("cat one.ts one.ts one.ts >in.ts");
  EXPECT_THAT(encode("in.ts -o out.mkv"), HasSubstr("clock jumps back"));
  EXPECT_NEAR(end_of("out.mkv", "v"), 3.05, 0.1);
  EXPECT_NEAR(end_of("out.mkv", "a") - end_of("out.mkv", "v"),
              end_of("one.ts", "a") - end_of("one.ts", "v"), 0.005);
}

TEST_F(Keeping, StrictRefusesEveryLossButNoAdvice) {
  make(
      "-an -vf setfield=tff -flags +ilme+ildct top.m2v -an -vf setfield=bff -flags "
      "+ilme+ildct bottom.m2v -an in.y4m sound.mkv");
  output_of("cat top.m2v bottom.m2v >mixed.m2v; head -c 50000 in.y4m >cut.y4m");
  for (const auto& [input, cause] : {std::pair{"mixed.m2v", "field order changes"},
                                     {"cut.y4m", "ends early"},
                                     {"sound.mkv", "is left out"}}) {
    const Outcome outcome = run(fmt::format("wavebrook encode {} -o strict.vc2 --strict", input));
    EXPECT_EQ(outcome.status, 1) << input;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(path("strict.vc2")));
    EXPECT_THAT(encode(fmt::format("{} -o lax.vc2", input)), HasSubstr(cause));
  }
  EXPECT_THAT(encode("in.y4m -o out.drc --strict --frames 2"), HasSubstr("passthrough"));
}

TEST_F(Keeping, BareSamplesTakeTheirFormatFromOptions) {
  make("-an -pix_fmt yuv422p10le in.yuv", 0.2);
  output_of("echo 'this is not standard input' >./-");
  encode(
      "- --size 96x64 --rate 30000/1001 --input-pix-fmt yuv422p10le --lossless --strict -o out.mov "
      "<in.yuv");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mov"), read("in.yuv")));
  EXPECT_EQ(ffprobe("out.mov", "stream=avg_frame_rate"), "30000/1001\n");
  EXPECT_EQ(run("wavebrook encode - --size 96x64 -o - <in.yuv").status, 0);
  EXPECT_THAT(encode("in.yuv --size 90x64 -o wrong.mov"),
              testing::AllOf(HasSubstr("assuming 25"), HasSubstr("damaged")));
  for (const char* options : {"in.yuv", "in.yuv --size 96", "in.yuv --size 96x64 --rate x",
                              "in.yuv --size 96x64 --input-pix-fmt x", "out.mov --rate 25"}) {
    EXPECT_EQ(run(fmt::format("wavebrook encode {} -o no.mkv", options)).status, 2) << options;
  }
}

}  // namespace
}  // namespace wavebrook::test
