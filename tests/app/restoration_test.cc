#include <gmock/gmock.h>

#include "tests/support/footage_shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

using Restoration = FootageShell;

TEST_F(Restoration, DenoisingBeatsFfmpegAndSparesACleanClip) {
  make_footage("clean.y4m", 8);
  make_footage("noisy.y4m", 8, "noise=alls=17:allf=t");
  output_of(
      "wavebrook filter noisy.y4m -o ours.y4m -f denoise && wavebrook filter clean.y4m -o "
      "spared.y4m -f denoise");
  output_of("ffmpeg -v error -i noisy.y4m -vf fftdnoiz=sigma=40:prev=1:next=1:block=16 theirs.y4m");
  EXPECT_GT(psnr_of("ours.y4m", "clean.y4m"), psnr_of("theirs.y4m", "clean.y4m") + 1);
  EXPECT_GT(psnr_of("spared.y4m", "clean.y4m"), 44);
}

TEST_F(Restoration, DenoisingTakesNothingAcrossACut) {
  make_footage("a.yuv", 4, "noise=alls=17:allf=t");
  make_footage("b.yuv", 4, "vflip,noise=alls=17:allf=t", 100);
  output_of(
      "cat a.yuv b.yuv >both.yuv; for name in a b both; do "
      "wavebrook filter $name.yuv --size 320x180 -f denoise -o $name-out.yuv; done; cat a-out.yuv "
      "b-out.yuv >apart.yuv");
  EXPECT_TRUE(same_bytes(read("both-out.yuv"), read("apart.yuv")));
}

TEST_F(Restoration, MotionImprovesDeinterlacingInEitherOrder) {
  make_footage("whole.y4m", 12);
  for (const std::string order : {"tff", "bff"}) {
    output_of("ffmpeg -v error -y -i whole.y4m -vf interlace=" + order + ":lowpass=0 woven.y4m");
    output_of("wavebrook filter woven.y4m -o plain.y4m -f deinterlace=field --overwrite");
    output_of("wavebrook filter woven.y4m -o moved.y4m -f deinterlace-mc=field --overwrite");
    EXPECT_GT(psnr_of("moved.y4m", "whole.y4m"), psnr_of("plain.y4m", "whole.y4m") + 0.3) << order;
  }
}

TEST_F(Restoration, IvtcGivesEachWholeFilmFrameOnceFromAnyPhase) {
  make_footage("film.y4m", 16);
  const std::vector<std::string> film = hashes_of("film.y4m");
  // Of the frames AA BB BC CD DD, the first film frame that has both its fields from each on.
  constexpr int kFirstWhole[] = {0, 1, 2, 3, 3};
  for (const std::string first : {"top", "bottom"}) {
    for (int phase = 0; phase < 5; ++phase) {
      output_of(fmt::format(
          "ffmpeg -v error -y -i film.y4m -vf telecine={},trim=start_frame={},setpts=PTS-STARTPTS "
          "video.y4m && wavebrook filter video.y4m -o out.y4m -f ivtc --overwrite --strict",
          first, phase));
      std::vector<std::string> found = hashes_of("out.y4m");
      if (std::ranges::count(film, found[0]) == 0) found.erase(found.begin());
      EXPECT_THAT(found, testing::ElementsAreArray(film.begin() + kFirstWhole[phase], film.end()))
          << first << phase;
    }
  }
}

TEST_F(Restoration, IvtcFollowsAnEditAndGivesFilmTimes) {
  make_footage("film.y4m", 24);
  output_of(
      "ffmpeg -v error -i film.y4m -f lavfi -i sine=duration=0.9 -vf "
      "\"telecine,select='not(between(n,10,12))',"
      "setpts=N/FRAME_RATE/TB,setfield=tff\" -c:v ffv1 -c:a pcm_s16le video.mov && wavebrook "
      "filter video.mov -o out.mkv -f ivtc");
  std::vector<std::string> film = hashes_of("film.y4m"), found = hashes_of("out.mkv");
  film.erase(film.begin() + 8, film.begin() + 11);
  EXPECT_LE(
      std::erase_if(found,
                    [&](const std::string& hash) { return std::ranges::count(film, hash) == 0; }),
      1);
  EXPECT_EQ(found, film);
  EXPECT_EQ(ffprobe("out.mkv", "stream=field_order,r_frame_rate", "-select_streams v"),
            "progressive,24000/1001\n");
  EXPECT_THAT(ffprobe("out.mkv", "packet=pts", "-select_streams v"),
              testing::StartsWith("0\n42\n83\n125\n167\n209\n250\n"));
  EXPECT_EQ(ffprobe("out.mkv", "packet=size", "-select_streams a"),
            ffprobe("video.mov", "packet=size", "-select_streams a"));
}

TEST_F(Restoration, IvtcDropsNothingWhereThereIsNoPulldownAndLeavesNoCombs) {
  make_footage("whole.y4m", 10);
  EXPECT_THAT(run("wavebrook filter whole.y4m -o out.y4m -f ivtc").err,
              HasSubstr("found: progressive"));
  EXPECT_EQ(hashes_of("out.y4m"), hashes_of("whole.y4m"));
  output_of(
      "ffmpeg -v error -i whole.y4m -vf interlace=lowpass=0 woven.y4m && wavebrook filter "
      "woven.y4m -o mended.y4m -f ivtc "
      "&& wavebrook filter woven.y4m -o bobbed.y4m -f deinterlace");
  EXPECT_EQ(hashes_of("mended.y4m"), hashes_of("bobbed.y4m"));
}

TEST_F(Restoration, AnyRangeAndAnyPartsGiveTheFramesOfTheWholeRun) {
  make_footage("in.mkv", 14, "scale=96:64,telecine,noise=alls=9:allf=t");
  for (const std::string chain :
       {"ivtc,denoise,scale=48x0", "denoise,deinterlace-mc=field,crop=64x32+8+4",
        "restore,fps=50"}) {
    output_of(
        "rm -f *.vc2 *.y4m; wavebrook encode in.mkv -o whole.vc2 --lossless -e --against cpu -f " +
        chain);
    const std::vector<std::string> whole = hashes_of("whole.vc2");
    for (const int start : {1, 4, 7, 11}) {
      output_of(fmt::format(
          "wavebrook filter in.mkv -o range.y4m --overwrite --start {} --frames 2 -f {}", start,
          chain));
      EXPECT_THAT(hashes_of("range.y4m"), testing::ElementsAre(whole[start], whole[start + 1]))
          << chain << start;
    }
    output_of(
        "for k in 1 2 3; do wavebrook encode in.mkv -o part$k.vc2 --lossless --part $k/3 -f " +
        chain + "; done; wavebrook join part?.vc2 -o joined.vc2");
    EXPECT_EQ(hashes_of("joined.vc2"), whole) << chain;
  }
}

TEST_F(Restoration, ShortClipsAndTinyPicturesKeepTheirFrames) {
  for (const auto& [size, frames] : {std::pair{"2x2", 1}, {"2x2", 2}, {"18x6", 2}, {"64x48", 1}}) {
    output_of("rm -f *");
    make_clip("in.y4m", "-pix_fmt yuv420p -vf setfield=tff", size, frames);
    for (const std::string filter : {"denoise", "despot", "deinterlace-mc", "ivtc", "scale=8x8",
                                     "crop=auto", "deinterlace,denoise"}) {
      output_of("wavebrook filter in.y4m -o out.y4m --overwrite -e -f " + filter);
      EXPECT_EQ(std::ssize(hashes_of("out.y4m")), frames) << size << " " << filter;
    }
  }
}

TEST_F(Restoration, ScalingAgreesWithZscaleAtEitherSiting) {
  for (const std::string siting : {"left", "center"}) {
    output_of("rm -f *");
    make_clip("in.y4m", "-pix_fmt yuv420p -chroma_sample_location " + siting, "320x240", 1);
    for (const auto& [width, height] : {std::pair{100, 76}, {500, 300}}) {
      output_of(
          fmt::format("wavebrook filter in.y4m -o ours.y4m --overwrite -f scale={0}x{1} && ffmpeg "
                      "-v error -y -i in.y4m "
                      "-vf zscale={0}:{1}:f=lanczos:cin={2}:c={2} theirs.y4m",
                      width, height, siting));
      EXPECT_GT(psnr_of("ours.y4m", "theirs.y4m"), 55) << siting << width;
    }
  }
}

TEST_F(Restoration, ScalingKeepsTheShapeThatAPlayerShows) {
  make_clip("wide.y4m", "-pix_fmt yuv420p -vf setsar=32/27", "720x480", 1);
  output_of(
      "wavebrook filter wide.y4m -o a.mkv -f scale=0x360 && wavebrook filter wide.y4m -o b.mkv -f "
      "scale=320x240");
  EXPECT_EQ(ffprobe("a.mkv", "stream=width,height,sample_aspect_ratio"), "640,360,1:1\n");
  EXPECT_EQ(ffprobe("b.mkv", "stream=display_aspect_ratio"), "16:9\n");
}

TEST_F(Restoration, CroppingEqualsFfmpegsAndARefusalNamesOneThatWorks) {
  make_clip("in.y4m", "-pix_fmt yuv420p10le -vf setfield=tff");
  output_of(
      "wavebrook filter in.y4m -o ours.y4m -f crop=50x24+6+8 && ffmpeg -v error -i in.y4m -vf "
      "crop=50:24:6:8 -strict -1 theirs.y4m");
  EXPECT_EQ(hashes_of("ours.y4m"), hashes_of("theirs.y4m"));
  for (const auto [asked, cause, nearest] :
       {std::array{"crop=50x24+60+8", "outside the picture of 96x64", "crop=50x24+46+8"},
        {"crop=200x200+0+0", "outside", "crop=96x64+0+0"},
        {"crop=50x24+6+9", "swap the fields", "crop=50x24+6+8"},
        {"crop=50x24+7+10", "split the samples", "crop=50x24+6+8"},
        {"scale=51x22", "interlaced 4:2:0", "scale=52x24"}}) {
    const Outcome refusal = run(fmt::format("wavebrook encode in.y4m -o out.vc2 -f {}", asked));
    EXPECT_EQ(refusal.status, 2);
    EXPECT_THAT(refusal.err,
                testing::AllOf(HasSubstr(cause), HasSubstr(fmt::format("works is {}\n", nearest))));
    output_of(fmt::format("wavebrook encode in.y4m -o - -f {} >/dev/null", nearest));
  }
  for (const char* wrong :
       {"scale", "scale=0x0", "scale=64", "scale=99999x2", "crop=8x8+2", "crop=8x8+-2+0",
        "denoise=nan", "denoise=65", "ivtc=1", "ivtc,deinterlace", "restore=1", "restore,ivtc",
        "scale=32x32,crop=auto", "fps", "fps=0", "fps=nan", "fps=50", "fps=50,progressive",
        "progressive,fps=9999"})
    EXPECT_NE(run(fmt::format("wavebrook filter in.y4m -o out.y4m -f {}", wrong)).status, 0)
        << wrong;
}

}  // namespace
}  // namespace wavebrook::test
