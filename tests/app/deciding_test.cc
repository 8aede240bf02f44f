// The filters that decide for themselves, on video whose truth FFmpeg has hidden.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/footage_shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Deciding : public FootageShell {
 protected:
  // FFmpeg reads film.y4m at this rate.
  void spoil(const std::string& rate, const std::string& filters, const std::string& name) const {
    output_of(
        fmt::format("ffmpeg -v error -y -r {} -i film.y4m -vf \"{}\" {}", rate, filters, name));
  }
  nlohmann::json analysis_of(const std::string& name) const {
    return nlohmann::json::parse(output_of("wavebrook analyse --json " + name))["files"][0];
  }
  std::vector<std::string> filtered(const std::string& name, const std::string& options) const {
    output_of(fmt::format("wavebrook filter {} -o out.y4m --overwrite {}", name, options));
    return hashes_of("out.y4m");
  }
  std::string rate_of(const std::string& name) const {
    return ffprobe(name, "stream=r_frame_rate", "-select_streams v");
  }
};

TEST_F(Deciding, FilmComesBackExactlyAtItsOwnRateWhateverTheLabelSays) {
  make_footage("film.y4m", 24);
  for (const auto [rate, filters, scan] :
       {std::array{"24000/1001", "setfield=tff", "progressive"},
        {"24000/1001", "telecine=top,setfield=bff", "hard_telecine"},
        {"24000/1001", "telecine=bottom,setfield=prog", "hard_telecine"},
        {"24000/1001", "fps=60000/1001", "repeated_frames"},
        {"24000/1001", "fps=30000/1001", "repeated_frames"},
        {"25", "fps=50", "repeated_frames"}}) {
    spoil(rate, filters, "tape.y4m");
    EXPECT_EQ(analysis_of("tape.y4m")["scan"], scan) << filters;
    EXPECT_EQ(filtered("tape.y4m", "-f progressive"), hashes_of("film.y4m")) << filters;
    EXPECT_THAT(rate_of("out.y4m"), testing::StartsWith(rate)) << filters;
    EXPECT_EQ(ffprobe("out.y4m", "stream=field_order"), "progressive\n") << filters;
    EXPECT_EQ(filtered("- <tape.y4m", "-f progressive"), hashes_of("film.y4m")) << filters;
  }
}

TEST_F(Deciding, RepeatsAreFoundWhereverTheLastRunEnds) {
  for (const int frames : {34, 35, 36, 37, 38}) {
    make_footage("film.y4m", frames);
    spoil("24000/1001", "fps=30000/1001", "tape.y4m");
    EXPECT_EQ(analysis_of("tape.y4m")["scan"], "repeated_frames") << frames;
  }
}

TEST_F(Deciding, VideoAtTheRateOfFilmLosesNoFrameToPulldown) {
  make_footage("film.y4m", 24);
  spoil("24", "telecine,setpts=N/24/TB,fps=24", "odd.y4m");
  EXPECT_GE(filtered("odd.y4m", "-f progressive").size(), hashes_of("odd.y4m").size());
}

TEST_F(Deciding, ABurntInTimecodeIsNoDirt) {
  output_of(R"(ffmpeg -v error -f lavfi -i color=s=256x64:d=1.2 -pix_fmt yuv420p \
      -vf "drawtext=timecode='10\:00\:00\:00':r=25:font=Inter:fontcolor=white:fontsize=32:x=20:y=20" coded.y4m)");
  EXPECT_EQ(filtered("coded.y4m", "-f despot"), hashes_of("coded.y4m"));
}

TEST_F(Deciding, SoftPulldownKeepsEveryFrameAndGetsEvenTimes) {
  make_footage("film.y4m", 24);
  spoil("30000/1001", "settb=1/60000,setpts='floor(N*2.5)*1001'",
        "-fps_mode passthrough -enc_time_base 1/1000 -c:v ffv1 dvd.mkv");
  output_of("wavebrook filter dvd.mkv -o out.mkv -f ivtc");
  EXPECT_EQ(hashes_of("out.mkv"), hashes_of("film.y4m"));
  EXPECT_EQ(rate_of("out.mkv"), "24000/1001\n");
}

TEST_F(Deciding, TheOrderOfFieldsComesFromThePictures) {
  make_footage("film.y4m", 24);
  for (const std::string order : {"tff", "bff"}) {
    spoil("50", "interlace=" + order + ":lowpass=0", "right.y4m");
    spoil("50", "interlace=" + order + ":lowpass=0,setfield=prog", "bare.y4m");
    spoil("50", "interlace=" + order + ":lowpass=0,setfield=" + (order == "tff" ? "bff" : "tff"),
          "wrong.y4m");
    const std::vector<std::string> expected = filtered("right.y4m", "-f deinterlace-mc=field");
    EXPECT_EQ(analysis_of("wrong.y4m")["field_order"], order);
    EXPECT_EQ(filtered("wrong.y4m", "-f progressive"), expected) << order;
    EXPECT_EQ(filtered("bare.y4m", "-f deinterlace-mc=field"), expected) << order;
  }
  EXPECT_THAT(run("wavebrook filter bare.y4m -o copy.mp4").err,
              HasSubstr("chose -f deinterlace-mc=field --field-order bff"));
  EXPECT_EQ(hashes_of("copy.mp4").size(), 24);
}

TEST_F(Deciding, NoisyFieldsAreDenoisedBeforeTheyAreDeinterlaced) {
  make_footage("film.y4m", 12);
  spoil("50", "interlace=lowpass=0", "clean.y4m");
  spoil("50", "interlace=lowpass=0,noise=alls=17:allf=t", "noisy.y4m");
  EXPECT_EQ(analysis_of("clean.y4m")["chain"], "despot,deinterlace-mc=field,denoise");
  EXPECT_EQ(filtered("noisy.y4m", "-f deinterlace-mc=field,denoise"),
            filtered("noisy.y4m", "-f denoise,deinterlace-mc=field"));
}

TEST_F(Deciding, AlphaGetsTheFieldsThatThePicturesGet) {
  make_footage("film.y4m", 12);
  const std::string with_alpha = "format=yuva444p,geq=lum='lum(X,Y)':cb=128:cr=128:a='lum(X,Y)'";
  spoil("24000/1001", with_alpha, "-c:v ffv1 film.mkv");
  spoil("24000/1001", with_alpha + ",telecine", "-c:v ffv1 tape.mkv");
  output_of("wavebrook filter tape.mkv -o out.mkv -f ivtc");
  EXPECT_EQ(hashes_of("out.mkv -vf alphaextract"), hashes_of("film.mkv -vf alphaextract"));
}

TEST_F(Deciding, DrawnPicturesAreNotTakenForFieldsOrRepeats) {
  for (const std::string source :
       {"testsrc2=s=320x240:r=30", "sierpinski=s=176x144:r=60:seed=1", "mandelbrot=s=96x64:r=60"}) {
    output_of("ffmpeg -v error -y -f lavfi -i " + source + " -frames:v 30 -pix_fmt yuv420p in.y4m");
    EXPECT_EQ(analysis_of("in.y4m")["scan"], "progressive") << source;
  }
}

TEST_F(Deciding, DeinterlacersLeaveProgressiveFramesAlone) {
  make_footage("film.y4m", 10, "setfield=tff");
  for (const std::string filter : {"deinterlace", "deinterlace-mc"})
    EXPECT_EQ(filtered("film.y4m", "-f " + filter), hashes_of("film.y4m")) << filter;
}

class DecidingOnAMix : public Deciding {
 protected:
  // Forty frames of pulldown stand on either side of twenty of video.
  void SetUp() override {
    make_footage("film.y4m", 32);
    make_footage("video.y4m", 40, "interlace=lowpass=0", 100);
    output_of(
        "ffmpeg -v error -i film.y4m -vf telecine film.yuv -i video.y4m -map 1 video.yuv; "
        "cat film.yuv video.yuv film.yuv | ffmpeg -v error -f rawvideo -s 320x180 -r 30000/1001 -i "
        "- -c:v ffvhuff mix.mkv");
  }
};

TEST_F(DecidingOnAMix, ItComesOutAtTheFieldRateWithItsFilmExact) {
  EXPECT_EQ(analysis_of("mix.mkv")["scan"], "mixed");
  std::vector<std::string> frames = filtered("mix.mkv", "-f progressive");
  ASSERT_EQ(frames.size(), 200);
  frames.resize(80);
  frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
  EXPECT_EQ(frames, hashes_of("film.y4m"));
}

TEST_F(DecidingOnAMix, IvtcKeepsAllOfTheVideoInAnyRangeOrParts) {
  const std::vector<std::string> whole = filtered("mix.mkv", "-f ivtc");
  ASSERT_EQ(whole.size(), 32 + 20 + 32);
  for (const int start : {36, 51, 70}) {
    EXPECT_EQ(filtered("mix.mkv", fmt::format("-f ivtc --start {} --frames 9", start)),
              std::vector(whole.begin() + start, whole.begin() + start + 9));
  }
  output_of(
      "for k in 1 2 3 4; do wavebrook encode mix.mkv -o part$k.mkv --lossless --part $k/4 -f ivtc; "
      "done; "
      "wavebrook join part?.mkv -o joined.mkv");
  EXPECT_EQ(hashes_of("joined.mkv"), whole);
}

TEST_F(Deciding, ALongFileIsJudgedByAllOfItsLength) {
  make_footage("film.y4m", 40, "scale=160:96");
  spoil("50", "interlace=bff:lowpass=0,setfield=prog,loop=9:20,tpad=start=500", "tape.y4m");
  for (const std::string output :
       {"-c:v ffvhuff a.mkv", "-q:v 2 a.mpg", "-crf 9 -preset ultrafast -g 25 a.h264",
        "-c:v mjpeg -q:v 1 a.avi"}) {
    output_of("rm -f a.*; ffmpeg -v error -i tape.y4m " + output);
    EXPECT_EQ(analysis_of("a.*")["field_order"], "bff") << output;
  }
  output_of("wavebrook encode tape.y4m -o a.vc2 --lossless");
  EXPECT_EQ(analysis_of("a.vc2")["field_order"], "bff");
  EXPECT_EQ(analysis_of("tape.y4m")["field_order"], "bff");
}

TEST_F(Deciding, CropAutoTakesBordersAndTornRowsButNoDarkScene) {
  make_footage("film.y4m", 8);
  spoil("25", "pad=352:240:12:26,noise=c0s=4:c0f=t", "boxed.y4m");
  EXPECT_EQ(analysis_of("boxed.y4m")["chain"], "crop=320x180+12+26,despot,denoise");
  EXPECT_EQ(filtered("boxed.y4m", "-f crop=auto"), filtered("boxed.y4m", "-f crop=320x180+12+26"));
  output_of("ffmpeg -v error -i boxed.y4m -qp 0 flat.mp4");
  turn("flat.mp4", "turned.mp4");
  EXPECT_EQ(filtered("turned.mp4", "-f crop=auto"),
            filtered("turned.mp4", "-f crop=180x320+26+20"));

  spoil("25", "pad=320:240:0:30,drawbox=10:1:150:1:white:fill", "signalled.y4m");
  EXPECT_EQ(analysis_of("signalled.y4m")["borders"]["top"], 30);

  spoil("25", "geq=lum='lum(X+14*gte(Y,174),Y)':cb='cb(X,Y)':cr='cr(X,Y)'", "torn.y4m");
  EXPECT_EQ(analysis_of("torn.y4m")["head_switching_rows"], 6);
  for (const std::string dark :
       {"lutyuv=y=16+val/14", "vignette=PI/2,lutyuv=y=16+val/3", "lutyuv=y=16"}) {
    spoil("25", dark, "dark.y4m");
    EXPECT_EQ(filtered("dark.y4m", "-f crop=auto"), hashes_of("dark.y4m")) << dark;
  }
}

TEST_F(Deciding, StillBlackOrEverCutVideoKeepsItsFrames) {
  make_footage("film.y4m", 20);
  for (const std::string filters :
       {"trim=end_frame=1", "trim=end_frame=1,loop=19:1", "lutyuv=y=16", "rotate=n*2"}) {
    spoil("30000/1001", filters, "in.y4m");
    EXPECT_EQ(filtered("in.y4m", "-f progressive"), hashes_of("in.y4m")) << filters;
    EXPECT_EQ(filtered("- <in.y4m", "-f restore,fps=59.94").size(), 2 * hashes_of("in.y4m").size())
        << filters;
  }
}

TEST_F(Deciding, AnalyseTakesFoldersAndNamesWhatItCannotRead) {
  make_footage("film.y4m", 6);
  output_of("mkdir box; mv film.y4m box; echo notes >box/notes.txt; echo rubbish >box/bad.mkv");
  const Outcome outcome = run("wavebrook analyse box");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("box/film.y4m: progressive; no borders"));
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("box/bad.mkv"), HasSubstr("1 of 2 files failed")));
}

TEST_F(Deciding, FpsKeepsTheFramesThatExistAndTheSoundAndTimecodeFollow) {
  make_footage("film.y4m", 10);
  const std::vector<std::string> film = hashes_of("film.y4m");
  output_of(
      "ffmpeg -v error -r 25 -i film.y4m -f lavfi -i sine=d=0.4 -timecode 01:00:00:10 -c:v ffv1 "
      "-c:a pcm_s16le in.mov");
  for (const auto [rate, in, out] : {std::array{50, 1, 2}, {60, 5, 12}, {15, 5, 3}, {25, 1, 1}}) {
    output_of(
        fmt::format("wavebrook encode in.mov -o out.mov --overwrite --lossless -f fps={}", rate));
    const std::vector<std::string> made = hashes_of("out.mov");
    ASSERT_EQ(made.size(), 10 * out / in);
    for (int cycle = 0; cycle < 10 / in; ++cycle)
      EXPECT_EQ(made[cycle * out], film[cycle * in]) << rate;
    // Newer FFmpeg lists the video again, in a group with its timecode.
    EXPECT_THAT(ffprobe("out.mov", "stream=r_frame_rate,duration", "-select_streams v"),
                testing::MatchesRegex(fmt::format("({}/1,0[.]400000\n)+", rate)));
    EXPECT_EQ(ffprobe("out.mov", "stream=duration", "-select_streams a"), "0.400000\n");
    EXPECT_THAT(ffprobe("out.mov", "stream_tags=timecode"),
                HasSubstr(fmt::format("01:00:00:{:02}", 10 * rate / 25)));
  }
  output_of("wavebrook filter in.mov -o ntsc.mp4 -f fps=59.94");
  EXPECT_THAT(rate_of("ntsc.mp4"), testing::MatchesRegex("(60000/1001\n)+"));
}

}  // namespace
}  // namespace wavebrook::test
