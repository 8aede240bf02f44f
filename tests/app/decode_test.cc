#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Decode : public testing::Test, protected Shell {
 protected:
  Decode() {
    make_clip("in.y4m", "-pix_fmt yuv422p10le", "128x64");
    output_of("wavebrook encode in.y4m -o ours.vc2 --lossless");
  }
  // Evaluates a Python expression on the JSON that a command prints, as `j`.
  std::string from_json(const std::string& command, const std::string& expression) const {
    return output_of(fmt::format(
        "{{ {} || true; }} | python3 -c 'import json, sys; j = json.load(sys.stdin); print({})'",
        command, expression));
  }
};

TEST_F(Decode, EveryVideoOutputHoldsTheSameSamples) {
  const Bytes source = ffmpeg_decode("in.y4m");
  output_of("wavebrook decode ours.vc2 -o out.y4m -e -p && wavebrook decode ours.vc2 -o out.mkv");
  output_of("cat ours.vc2 | wavebrook decode - -o - >piped.y4m");
  for (const char* name : {"out.y4m", "out.mkv", "piped.y4m"})
    EXPECT_TRUE(same_bytes(ffmpeg_decode(name), source)) << name;
  EXPECT_EQ(ffprobe("out.y4m", "stream=r_frame_rate"), "25/1\n");
}

TEST_F(Decode, ImagesAreNumberedAndInTheRightColours) {
  output_of("wavebrook decode ours.vc2 -o 'f-%02d.png' --frames 2");
  EXPECT_THAT(files(), testing::ElementsAre("f-01.png", "f-02.png", "in.y4m", "ours.vc2"));
  EXPECT_THAT(output_of("ffmpeg -i f-01.png -i in.y4m -lavfi "
                        "'[1]trim=end_frame=1,zscale=f=bicubic:param_a=0:param_b=0.5:min=470bg:cin="
                        "left:m=gbr:r=full,"
                        "format=gbrp16[b];[0][b]"
                        "psnr' -f null - 2>&1"),
              ContainsRegex("average:(1[0-9][0-9]|inf)"));
  EXPECT_THAT(run("wavebrook decode ours.vc2 -o one.png").err,
              HasSubstr("the name needs a number"));
}

TEST_F(Decode, ReadsFfmpegsStreamsInAnyContainerAlthoughTheyDoNotConform) {
  for (const std::string name :
       {"theirs.vc2", "theirs.mkv", "theirs.mov", "theirs.avi", "theirs.nut"}) {
    output_of("ffmpeg -v error -i in.y4m -c:v vc2 -b:v 3M " + name);
    output_of("wavebrook decode -o out.yuv --overwrite " + name);
    EXPECT_TRUE(same_bytes(read("out.yuv"), ffmpeg_decode("theirs.vc2"))) << name;
  }
  const Outcome check = run("wavebrook probe --check theirs.vc2");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(
      check.out,
      ContainsRegex(R"(unit 3 \(end-of-sequence\) at byte [0-9]+: the next offset is 13, not 0)"));
}

TEST_F(Decode, PairsFfmpegsFieldsAcrossItsSequences) {
  output_of(
      "ffmpeg -v error -i in.y4m -vf setfield=tff,scale=1920:1080,setsar=1 -frames:v 2 -strict -1 "
      "big.y4m");
  output_of("ffmpeg -v error -i big.y4m -field_order tt -c:v vc2 -b:v 400M fields.vc2");
  ASSERT_THAT(output_of("wavebrook probe fields.vc2"), HasSubstr("coded as fields"));
  output_of("wavebrook decode fields.vc2 -o out.y4m");
  EXPECT_THAT(output_of("ffmpeg -i out.y4m -i big.y4m -lavfi psnr -f null - 2>&1"),
              ContainsRegex("min:([5-9][0-9]|inf)"));
}

TEST_F(Decode, SequencesOfDifferentSizesStayWholeInBarePlanes) {
  make_clip("other.y4m", "-pix_fmt yuv420p", "64x48", 2);
  output_of("wavebrook encode other.y4m --lossless -o - | cat ours.vc2 - >both.vc2");
  output_of("wavebrook decode both.vc2 -o out.yuv");
  const DecodedStream expected{{ffmpeg_decode("in.y4m"), ffmpeg_decode("other.y4m")}};
  EXPECT_TRUE(same_bytes(read("out.yuv"), expected.joined()));
  EXPECT_THAT(run("wavebrook decode both.vc2 -o out.y4m").err,
              HasSubstr("changes to 64x48 yuv420p after 5 frames"));
}

TEST_F(Decode, EncodeReadsVc2ThatFfmpegCannot) {
  output_of("wavebrook encode in.y4m -o hard.mkv --lossless --wavelet daubechies --field-coding");
  output_of("wavebrook encode hard.mkv -o plain.mkv --lossless -e");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("plain.mkv"), ffmpeg_decode("in.y4m")));
}

TEST_F(Decode, ACutOffStreamKeepsItsPicturesNamesTheHurtOneAndFails) {
  output_of(
      "wavebrook encode in.y4m -o ours.mkv --lossless && truncate -s -3000 ours.vc2 ours.mkv");
  const Bytes source = ffmpeg_decode("in.y4m");
  const size_t four_frames = source.size() / 5 * 4;
  for (const std::string name : {"ours.vc2", "ours.mkv"}) {
    const Outcome outcome = run("wavebrook decode -o out.yuv --overwrite " + name);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ContainsRegex(name == "ours.vc2" ? "picture 4 at byte [0-9]+ is hurt"
                                                              : "ends early"));
    Bytes kept = read("out.yuv");
    kept.resize(four_frames);
    EXPECT_TRUE(same_bytes(kept, std::span(source).first(four_frames)));
  }
}

TEST_F(Decode, ADamagedStartIsSkipped) {
  output_of("printf 'junk' | dd of=ours.vc2 conv=notrunc");
  const Outcome outcome = run("wavebrook decode ours.vc2 -o out.yuv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("4 frames"));
}

TEST_F(Decode, ProbeListsFormatsUnitsAndPicturesAsJson) {
  output_of("wavebrook encode in.y4m -o q.vc2 --qindex 41 --wavelet legall --depth 2");
  EXPECT_EQ(
      from_json(
          "wavebrook probe q.vc2 --json --check",
          R"(j["formats"][0]["pix_fmt"], len(j["formats"]), len(j["units"]), sum(u["bytes"] for u in j["units"]),)"
          R"(j["pictures"][4]["wavelet"], j["pictures"][4]["quantisers"]["max"], j["conformant"])"),
      fmt::format("yuv422p10le 1 17 {} legall 41 True\n", read("q.vc2").size()));
  output_of("truncate -s -1 q.vc2");
  EXPECT_EQ(from_json("wavebrook probe q.vc2 --json --check",
                      R"(j["breaches"][0]["unit"], j["conformant"])"),
            "16 False\n");
}

TEST_F(Decode, DevicesAndBenchPrintJson) {
  EXPECT_EQ(from_json("wavebrook devices --json", R"(j["cpu"]["threads"] > 0, bool(j["gpus"]))"),
            list_gpus().ok() ? "True True\n" : "True False\n");
  EXPECT_EQ(
      from_json(
          "wavebrook bench hq-encode-1080p-422 --input in.y4m --json",
          R"(*[(c["name"], c["ms"] > 0, c["bytes"] <= 1296000, c["psnr"] > 20) for c in j["cases"]])"),
      "('hq-encode-1080p-422', True, True, True)\n");
}

}  // namespace
}  // namespace wavebrook::test
