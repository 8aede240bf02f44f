// Damage to stored files, and the commands that find it.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Verify : public testing::Test, protected Shell {
 protected:
  Verify() {
    output_of(
        "ffmpeg -v error -f lavfi -i testsrc2=s=96x64:d=0.4,noise=alls=9:allf=t -f lavfi -i "
        "sine=d=0.4 -c:v ffv1 -c:a pcm_s16le in.mkv");
  }
  // In the middle of that packet of the stream.
  void flip_in(const std::string& name, const char* stream, int packet) const {
    const auto packets = nlohmann::json::parse(output_of(fmt::format(
        "ffprobe -v error -fflags +noparse+nofillin -select_streams {} -show_packets -of json {}",
        stream, name)))["packets"];
    const auto number = [&](const char* key) {
      return std::stoi(packets.at(packet)[key].get<std::string>());
    };
    flip(name, number("pos") + number("size") / 2);
  }
  void flip(const std::string& name, size_t at) const {
    Bytes bytes = read(name);
    bytes.at(at) ^= 1;
    write(name, bytes);
  }
  void expect_failure(const std::string& arguments, const std::string& words) const {
    const Outcome outcome = run("wavebrook " + arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(words)) << arguments;
  }
};

TEST_F(Verify, EveryCommandThatReadsNamesTheDamagedFrame) {
  for (const std::string name : {"out.mov", "out.mkv"}) {
    output_of("wavebrook encode in.mkv --lossless -o " + name);
    EXPECT_THAT(
        output_of("wavebrook verify " + name),
        HasSubstr((name == "out.mkv" ? "intact     " : "unchecked  ") + name + ": 10 frames"));
    flip_in(name, "v", 4);
    for (const std::string command :
         {"verify ", "decode -o - ", "probe --check ", "encode --strict -o again.mkv "})
      expect_failure(command + name, "frame 4 at 0:00:00.160 does not match its checksum");
  }
}

TEST_F(Verify, ChecksumsSurviveRemuxingByFfmpeg) {
  for (const std::string profile : {"hq", "ld", "dirac"}) {
    for (const std::string name : {"out.mkv", "out.mov", "out.ts"}) {
      output_of(
          fmt::format("wavebrook encode in.mkv --overwrite --profile {} -o {}", profile, name));
      const std::string decoded = output_of("wavebrook decode --raw -o - " + name);
      EXPECT_TRUE(same_bytes(ffmpeg_decode(name), Bytes(decoded.begin(), decoded.end())));
      const std::string copy = name == "out.mkv" ? "copy.mov" : "copy.mkv";
      output_of(fmt::format("ffmpeg -v error -y -i {} -an -c copy {}", name, copy));
      const Outcome outcome =
          run(fmt::format("wavebrook verify {} && wavebrook verify --strict {}", name, copy));
      EXPECT_EQ(outcome.status, 0) << profile << " " << outcome.out;
    }
  }
}

TEST_F(Verify, NoticesAnEditThatLeftAWholeContainer) {
  output_of(R"(set -e; wavebrook encode in.mkv -o out.mkv
      ffmpeg -v error -i out.mkv -c copy -frames:v 6 short.mkv
      ffmpeg -v error -i out.mkv -c copy -bsf:v 'noise=amount=0:drop=eq(n\,3)' gap.mkv)");
  expect_failure("verify --strict short.mkv", "6 frames that are a part of a longer stream");
  output_of("ffmpeg -v error -i short.mkv -an -c copy short.ts");
  expect_failure("verify short.ts", "cut off or damaged after frame 5");
  expect_failure("verify gap.mkv", "frame 3 at 0:00:00.120 is lost");
}

TEST_F(Verify, MatroskasCrcsCoverTheSound) {
  output_of("wavebrook encode in.mkv -o out.mkv");
  flip_in("out.mkv", "a", 5);
  for (const char* command :
       {"verify out.mkv", "decode out.mkv -o back.mkv", "encode out.mkv --strict -o again.mkv"})
    expect_failure(command, "does not match its CRC");
  flip_in("in.mkv", "a", 5);
  expect_failure("encode in.mkv --lossless --strict -o again.mkv", "does not match its CRC");
}

TEST_F(Verify, GivesEachFileOfAFolderItsOutcome) {
  output_of(
      R"(set -e; mkdir -p shelf/box; echo note >shelf/readme.txt; : >shelf/empty.mkv
      wavebrook encode in.mkv -o shelf/good.mkv
      wavebrook encode in.mkv -o shelf/box/plain.vc2 --no-checksums
      head -c 9000 shelf/good.mkv >shelf/cut.mkv)");
  const Outcome outcome = run("wavebrook verify shelf missing.mkv --json");
  EXPECT_EQ(outcome.status, 1);
  std::map<std::string, std::string> outcomes;
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  for (const nlohmann::json& file : report["files"]) outcomes[file["path"]] = file["outcome"];
  EXPECT_EQ(outcomes, (std::map<std::string, std::string>{{"shelf/box/plain.vc2", "unchecked"},
                                                          {"shelf/cut.mkv", "damaged"},
                                                          {"shelf/empty.mkv", "damaged"},
                                                          {"shelf/good.mkv", "intact"},
                                                          {"shelf/readme.txt", "ignored"},
                                                          {"missing.mkv", "unreadable"}}));
  EXPECT_EQ(run("ln -s .. shelf/box/link; wavebrook verify shelf/box").status, 0);
  expect_failure("verify shelf/box --strict", "2 of 2 files are unchecked");
}

TEST_F(Verify, ComparesWithASource) {
  output_of(R"(set -e; wavebrook encode in.mkv --lossless -o exact.mkv
      wavebrook encode in.mkv --lossless --frames 9 -o short.mkv
      ffmpeg -v error -i in.mkv -vf "drawbox=7:5:1:1:white:enable='eq(n,6)'" -c:v ffv1 other.mkv)");
  EXPECT_THAT(output_of("wavebrook verify exact.mkv --source in.mkv --strict"),
              HasSubstr("every picture equals the source's"));
  expect_failure("verify exact.mkv --source other.mkv", "frame 6 at 0:00:00.240 differs");
  expect_failure("verify short.mkv --source in.mkv", "it ends after 9 frames");
  output_of("wavebrook verify short.mkv --source in.mkv --frames 9");
}

TEST_F(Verify, Framemd5IsFfmpegsList) {
  for (const std::string format :
       {"yuv420p", "yuv411p", "yuv422p10le", "bgr0", "gray", "rgb24", "uyvy422"}) {
    output_of(fmt::format(R"(set -e; rm -f a.* *.md5
        ffmpeg -v error -i in.mkv -an -pix_fmt {} -c:v rawvideo a.nut
        ffmpeg -v error -i a.nut -f framemd5 - | grep -v '^#software' >theirs.md5
        wavebrook encode a.nut --lossless -o a.mov --framemd5 read.md5
        wavebrook decode a.mov --pix-fmt source -o a.mkv --framemd5 written.md5)",
                          format));
    for (const std::string list : {"read.md5", "written.md5"})
      EXPECT_EQ(output_of("cat " + list), output_of("cat theirs.md5")) << format << " " << list;
  }
}

TEST_F(Verify, ADamagedBatchOutputIsNotDone) {
  output_of("wavebrook encode in.mkv -o out/");
  for (const bool cuts : {true, false}) {
    cuts ? std::filesystem::resize_file(path("out/in.mkv"), 9000) : flip_in("out/in.mkv", "v", 2);
    EXPECT_THAT(output_of("wavebrook encode in.mkv -o out/ 2>&1"),
                AllOf(HasSubstr("is damaged, and is coded again"), HasSubstr("1 done")));
    output_of("wavebrook verify out --strict");
  }
}

TEST_F(Verify, AskingForAListDoesNotReplaceAFinishedMaster) {
  output_of("wavebrook encode in.mkv -o out/");
  EXPECT_THAT(output_of("wavebrook encode in.mkv -o out/ --framemd5 lists/ 2>&1"),
              AllOf(HasSubstr("gets no list"), HasSubstr("1 skipped")));
  output_of(
      "wavebrook encode in.mkv -o out/ --framemd5 lists/ --overwrite && test -s lists/in.framemd5");
}

TEST_F(Verify, AnEmptyPartIsIntact) {
  output_of(
      "wavebrook encode in.mkv --profile dirac --part 2/2 -o part.mkv && wavebrook verify --strict "
      "part.mkv");
}

TEST_F(Verify, ADamagedPartIsNeitherJoinedNorDone) {
  for (const std::string profile : {"hq", "dirac --gop 5"}) {
    const std::string encode = "wavebrook encode in.mkv --profile " + profile;
    output_of(fmt::format(
        "rm -f p?.vc2 out.mkv; {0} --part 1/2 -o p1.vc2 && {0} --part 2/2 -o p2.vc2", encode));
    flip("p2.vc2", 400);
    expect_failure("join p1.vc2 p2.vc2 -o out.mkv", "p2.vc2: it is damaged");
    EXPECT_THAT(output_of(encode + " --part 2/2 -o p2.vc2 2>&1"), HasSubstr("is coded again"));
    output_of(
        "wavebrook join p1.vc2 p2.vc2 -o out.mkv && wavebrook verify --strict out.mkv p1.vc2 "
        "p2.vc2");
  }
}

}  // namespace
}  // namespace wavebrook::test
