#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Filter : public testing::Test, protected Shell {
 protected:
  // Real footage, and its frames woven in pairs.
  void make_interlaced(const std::string& order) const {
    output_of(fmt::format(
        "ffmpeg -v error -y -i '{}/assets/cockatoo-720p.mp4' -frames:v 12 -vf scale=320:180 "
        "-pix_fmt "
        "yuv422p whole.y4m && ffmpeg -v error -y -i whole.y4m -vf interlace={}:lowpass=0 woven.y4m",
        source_folder().string(), order));
  }

  double psnr_of(const std::string& name) const {
    return std::stod(
        output_of("ffmpeg -i " + name +
                  " -i whole.y4m -lavfi psnr -f null - 2>&1 | grep -oP 'average:\\K\\S+'"));
  }
};

TEST_F(Filter, DeinterlacingIsAtLeastAsGoodAsBwdifInEitherOrder) {
  for (const std::string order : {"tff", "bff"}) {
    make_interlaced(order);
    output_of("wavebrook filter woven.y4m -o ours.y4m -f deinterlace=field -e --overwrite");
    output_of("ffmpeg -v error -y -i woven.y4m -vf bwdif theirs.y4m");
    EXPECT_GE(psnr_of("ours.y4m"), psnr_of("theirs.y4m")) << order;
    EXPECT_EQ(ffprobe("ours.y4m", "stream=field_order,r_frame_rate"), "progressive,20/1\n");
  }
  output_of("wavebrook filter woven.y4m -o wrong.y4m -f deinterlace=field --field-order tff");
  EXPECT_LT(psnr_of("wrong.y4m"), psnr_of("ours.y4m") - 5);
}

TEST_F(Filter, FramesAreTheFirstFieldsAndALimitChangesNone) {
  make_interlaced("tff");
  output_of("wavebrook filter woven.y4m -o fields.yuv -f deinterlace=field");
  output_of("wavebrook filter woven.y4m -o frames.yuv -f deinterlace --threads 1");
  const Bytes fields = read("fields.yuv");
  const Bytes frames = read("frames.yuv");
  constexpr size_t kFrame = 320 * 180 * 2;
  ASSERT_EQ(fields.size(), 12 * kFrame);
  ASSERT_EQ(frames.size(), 6 * kFrame);
  for (int i = 0; i < 6; ++i) {
    EXPECT_TRUE(same_bytes({&frames[i * kFrame], kFrame}, {&fields[2 * i * kFrame], kFrame}));
  }
  for (const size_t limit : {1, 4, 11, 12, 13}) {
    output_of(fmt::format(
        "wavebrook filter woven.y4m -o part.yuv -f deinterlace=field --overwrite --frames {}",
        limit));
    EXPECT_TRUE(
        same_bytes(read("part.yuv"), {fields.data(), std::min(limit * kFrame, fields.size())}))
        << limit;
  }
}

TEST_F(Filter, FieldsGetTheirOwnTimestampsAndTheSoundIsKept) {
  output_of(
      "ffmpeg -v error -f lavfi -i testsrc=size=64x48:rate=25:duration=0.12 -f lavfi -i "
      "sine=duration=0.12 -pix_fmt yuv420p -c:v ffv1 -c:a pcm_s16le in.mkv");
  const Outcome outcome = run("wavebrook encode in.mkv -o out.mkv -f deinterlace=field -e -p");
  EXPECT_THAT(outcome.err, HasSubstr("assuming top field first"));
  EXPECT_EQ(ffprobe("out.mkv", "packet=pts", "-select_streams v"), "0\n20\n40\n60\n80\n100\n");
  EXPECT_EQ(ffprobe("out.mkv", "packet=size", "-select_streams a"),
            ffprobe("in.mkv", "packet=size", "-select_streams a"));
}

TEST_F(Filter, AChainEqualsItsStepsUnderFilterAndEncode) {
  for (const std::string format : {"yuv420p", "yuv422p10le", "yuv444p12le"}) {
    output_of("rm -f *");
    make_clip("in.y4m", "-pix_fmt " + format, "70x38");
    const std::string chain = " -f median=5,deinterlace,dilate=7,erode -e";
    output_of(
        "wavebrook filter in.y4m -o - -f median=5 | wavebrook filter - -o - -f deinterlace | "
        "wavebrook filter - -o - -f dilate=7 | wavebrook filter - -o steps.yuv -f erode=3");
    output_of("wavebrook filter in.y4m -o chain.mkv -p" + chain);
    output_of("wavebrook encode in.y4m -o chain.vc2 --lossless" + chain);
    EXPECT_TRUE(same_bytes(ffmpeg_decode("chain.mkv"), read("steps.yuv"))) << format;
    EXPECT_TRUE(same_bytes(ffmpeg_decode("chain.vc2"), read("steps.yuv"))) << format;
  }
}

TEST_F(Filter, AnRgbImageIsFilteredChannelByChannelAsInFfmpeg) {
  make_clip("in.png", "-pix_fmt rgb24", "75x41", 1);
  output_of("wavebrook filter in.png -o ours.png -f dilate=3");
  output_of("ffmpeg -v error -i in.png -vf format=gbrp,dilation,format=rgb24 theirs.png");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("ours.png"), ffmpeg_decode("theirs.png")));
}

}  // namespace
}  // namespace wavebrook::test
