// What a source says of its pictures and their times is kept, or else named.
#include "tests/support/recipes.h"

namespace wavebrook::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Labelling = Recipes;

TEST_F(Labelling, RotationThatComesWithTheFramesIsApplied) {
  make(
      "ff $V -t 0.2 -c:v libx264 -g 1 -bsf:v h264_metadata=display_orientation=insert:rotate=90 "
      "in.mp4");
  EXPECT_THAT(encode("in.mp4 --lossless -o out.mkv"), HasSubstr("turned upright"));
  EXPECT_EQ(ffprobe("out.mkv", "stream=width,height"), "64,96\n");
  // FFmpeg turns only the frame that says so.
  EXPECT_TRUE(
      same_bytes(ffmpeg_decode("out.mkv -frames:v 1"), ffmpeg_decode("in.mp4 -frames:v 1")));
}

TEST_F(Labelling, ImxIsStandardDefinition) {
  make("ff -f lavfi -i color=s=720x608 -frames:v 1 in.y4m");
  encode("in.y4m -o out.vc2");
  EXPECT_EQ(ffprobe("out.vc2", "stream=color_space"), "bt470bg\n");
}

TEST_F(Labelling, FieldOrderLabelsAnUnflaggedCapture) {
  make("ff $V -frames:v 2 in.y4m");
  encode("in.y4m --field-order bff --lossless --strict -o out.mkv");
  EXPECT_THAT(output_of("wavebrook probe out.mkv"), HasSubstr("bottom-field-first"));
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_decode("in.y4m")));
}

TEST_F(Labelling, AnOutputWithoutTimesSaysThatItLosesThem) {
  make(R"sh(ff $V -t 2 -vf "select='lt(n,3)+gt(n,46)'" -fps_mode passthrough in.mkv)sh");
  encode("in.mkv --strict -o out.mkv");
  for (const std::string name : {"out.y4m", "out.yuv", "out%d.png"})
    expect_loss("decode out.mkv -o " + name, "the frame rate varies");
}

TEST_F(Labelling, TheLastFrameKeepsItsDuration) {
  make("ff $V -frames:v 4 -final_delay 300 in.gif");
  for (const std::string options : {"-o out.mkv", "-o out.mov", "--profile dirac -o out.mkv"}) {
    encode("in.gif " + options);
    const std::string name = options.substr(options.rfind(' ') + 1);
    EXPECT_NEAR(seconds_of(name), 3.12, 0.01) << options;
    output_of("wavebrook decode --overwrite -o back.mkv " + name);
    EXPECT_NEAR(seconds_of("back.mkv"), 3.12, 0.01) << options;
  }
  EXPECT_THAT(encode("in.gif -o out.ts"), HasSubstr("last frame's duration"));
}

TEST_F(Labelling, SideDataIsKeptOrNamed) {
  make(R"(ff $V -t 0.2 -f mpeg2video - |
        perl -0777 -pe 's/(?=\0\0\x01\x01)/\0\0\x01\xb2GA94\x03\x41\xff\xfc\xc8\xe9\xff/g' >captions.m2v
      ff $V -t 0.2 -c:v libx264 -x264opts frame-packing=3 stereo.mp4)");
  expect_loss("encode captions.m2v -o out.ts", "closed captions");
  encode("stereo.mp4 --strict -o out.mkv");
  EXPECT_THAT(output_of("ffprobe -v error -show_streams out.mkv"), HasSubstr("side by side"));
  expect_loss("encode stereo.mp4 -o out.ts", "3D packing");
}

TEST_F(Labelling, MatroskasCroppingIsNamed) {
  // The pixel's width becomes a crop of the same length.
  make(R"(ff $V -t 0.2 -aspect 2 -c:v ffv1 -write_crc32 0 plain.mkv
      perl -0777 -pe 's/\x54\xB0\x81./\x54\xAA\x81\x08/s or die' plain.mkv >in.mkv)");
  expect_loss("encode in.mkv -o out.mkv", "cropping");
}

TEST_F(Labelling, AMuxersOwnTagsAreNoLoss) {
  make("ff $V $A -t 0.4 in.mxf -t 0.4 in.avi");
  encode("in.mxf --strict -o out.mov");
  encode("in.avi --strict -o out.ts");
}

TEST_F(Labelling, MovKeepsLanguagesTitlesAndCustomTags) {
  for (const auto& [given, kept] : {std::pair{"fre", "fra"}, {"cze", "ces"}, {"deu", "ger"}}) {
    make(
        fmt::format("ff $V $A -t 0.2 -c:a aac -metadata:s:a language={} -metadata:s:a title=Dub "
                    "-metadata ARCHIVE_ID=X7 in.mkv",
                    given));
    encode("in.mkv --strict -o out.mov");
    EXPECT_THAT(ffprobe("out.mov", "format_tags:stream_tags"),
                AllOf(HasSubstr(kept), HasSubstr("Dub"), HasSubstr("X7")));
  }
  make("ff -i in.mkv -c copy -disposition:a forced forced.mkv");
  expect_loss("encode forced.mkv -o out.mov", "forced flag");
}

}  // namespace
}  // namespace wavebrook::test
