#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Parts : public testing::Test, protected Shell {
 protected:
  // Forty frames with open GOPs, and sound where the container has it.
  void make_source(
      const std::string& name,
      const std::string& codec = "-c:v libx264 -g 9 -bf 2 -x264-params open-gop=1") const {
    output_of(
        fmt::format("ffmpeg -v error -f lavfi -i testsrc=s=96x64:r=30000/1001,noise=alls=9:allf=t "
                    "-f lavfi -i sine=d=1.3 -frames:v 40 -pix_fmt yuv420p {} {}",
                    codec, name));
  }
  void encode_parts(const std::string& input, int count, const std::string& extension,
                    const std::string& options) const {
    output_of(
        fmt::format("rm -f part*; for k in $(seq {0}); do wavebrook encode {1} --part $k/{0} -o "
                    "part$k.{2} {3} || exit; done",
                    count, input, extension, options));
  }
  std::string packets_of(const std::string& name, const char* stream) const {
    return output_of(
        fmt::format("ffprobe -v error -select_streams {} -show_entries packet=pts,flags,data_hash "
                    "-show_data_hash md5 -of csv {}",
                    stream, name));
  }
  void expect_refusal(const std::string& parts, const char* cause) const {
    const Outcome outcome = run("wavebrook join -o joined.mkv " + parts);
    EXPECT_EQ(outcome.status, 1) << parts;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(path("joined.mkv")));
  }
};

TEST_F(Parts, StartAndFramesAreExactInAnyInput) {
  for (const char* name : {"in.mkv", "in.mp4", "in.ts", "in.h264"}) make_source(name);
  make_source("in.y4m", "");
  make_source("in.avi", "-c:v mpeg4 -g 9 -bf 2");
  output_of(
      "wavebrook encode in.y4m -o in.drc --gop 9 --effort 1 && wavebrook encode in.y4m -o in.vc2 "
      "--field-coding && wavebrook encode in.y4m -o dirac.mov --profile dirac --gop 9 --effort 1");
  constexpr size_t kFrameBytes = 96 * 64 * 3 / 2;
  for (const std::string name : {"in.mkv", "in.mp4", "in.ts", "in.h264", "in.y4m", "in.avi",
                                 "in.drc", "in.vc2", "dirac.mov", "- <in.y4m"}) {
    const std::string command = "wavebrook filter -f dilate=1 --overwrite -o out.yuv " + name;
    output_of(command);
    const Bytes all = read("out.yuv");
    for (const int start : {1, 17, 36}) {
      output_of(fmt::format("{} --start {} --frames 3", command, start));
      EXPECT_TRUE(
          same_bytes(read("out.yuv"), std::span(all).subspan(start * kFrameBytes, 3 * kFrameBytes)))
          << name << " from " << start;
    }
    EXPECT_THAT(run(command + " --start 50").err, HasSubstr("it ends before frame 50"));
  }
}

TEST_F(Parts, JoinedTheyAreASingleRunWithItsSound) {
  make_source("in.mp4");
  make_source("in.h264");
  const std::tuple<const char*, int, const char*, const char*> jobs[] = {
      {"in.mp4", 3, "mkv", ""},
      {"in.mp4", 4, "mov", "--profile dirac --gop 7 --effort 1 -f deinterlace=field,median"},
      {"in.mp4", 3, "mkv", "--profile dirac --gop 20 --effort 1 --start 11 --frames 25"},
      {"in.mp4", 2, "ts", "--profile dirac --gop 10 --effort 1"},
      {"in.h264", 3, "vc2", "-f deinterlace --field-coding"},
      {"in.h264", 2, "drc", "--gop 6 --effort 1"}};
  for (const auto& [input, count, extension, options] : jobs) {
    SCOPED_TRACE(options);
    encode_parts(input, count, extension, options);
    const std::string joined = fmt::format("joined.{}", extension);
    const std::string single = fmt::format("single.{}", extension);
    output_of(
        fmt::format("wavebrook join --overwrite $(ls -r part*) -o {0} && wavebrook probe --check "
                    "{0} && wavebrook encode --overwrite {1} -o {2} {3}",
                    joined, input, single, options));
    for (const char* stream : {"v", "a"})
      EXPECT_EQ(packets_of(joined, stream), packets_of(single, stream));
    if (std::string_view(input) == "in.h264") EXPECT_TRUE(same_bytes(read(joined), read(single)));
  }
}

TEST_F(Parts, JoinRefusesWhatDoesNotBelongTogether) {
  make_source("in.mkv");
  encode_parts("in.mkv", 3, "vc2", "");
  output_of(
      "wavebrook encode in.mkv --part 2/3 -o other.vc2 --ratio 5 && head -c 9000 part2.vc2 "
      ">cut.vc2");
  expect_refusal("part1.vc2 part3.vc2", "part 2 of 3 is missing");
  expect_refusal("part1.vc2 part2.vc2", "part 3 of 3 is missing");
  expect_refusal("part*.vc2 part3.vc2", "part 3 is given twice");
  expect_refusal("part1.vc2 other.vc2 part3.vc2", "do not belong together");
  expect_refusal("part1.vc2 cut.vc2 part3.vc2", "cut.vc2: it is cut off");
  expect_refusal("in.mkv", "it is not a part");
  output_of("mv in.mkv moved.mkv");
  expect_refusal("part*.vc2", "--source");
  output_of("wavebrook join part*.vc2 -o joined.mkv --source moved.mkv");
}

TEST_F(Parts, APartIsSafeToRunAgainAndReplacesNothingElse) {
  make_source("in.mkv");
  encode_parts("in.mkv", 2, "mkv", "");
  EXPECT_THAT(output_of("wavebrook encode in.mkv --part 1/2 -o part1.mkv 2>&1"),
              HasSubstr("already done"));
  EXPECT_THAT(run("wavebrook encode in.mkv --part 1/2 -o part2.mkv").err,
              HasSubstr("already exists"));
  for (const char* part : {"0/2", "3/2", "1", "1/2x"})
    EXPECT_EQ(run(fmt::format("wavebrook encode in.mkv -o no.mkv --part {}", part)).status, 2);
}

TEST_F(Parts, SlurmGivesThePartsCoresAndTheJoinNoGpu) {
  EXPECT_EQ(output_of(fmt::format(R"sh(mkdir bin; printf '#!/bin/sh\necho 4; echo 64' >bin/sinfo
      printf '#!/bin/sh\necho "$SBATCH_GPUS$SBATCH_GRES/$(echo "$@" | grep -o "cpus-per-task [0-9]*")" >>../asked; echo 7' >bin/sbatch
      chmod +x bin/*; SBATCH_GPUS=1 SBATCH_GRES=gpu PATH=$PWD/bin:$PATH '{}/scripts/slurm-encode' 2 in.mkv out.mkv; cat asked)sh",
                                  source_folder().string())),
            "7 7\n1gpu/cpus-per-task 8\n/\n");
}

TEST_F(Parts, SlurmJoinsThemAfterATaskIsKilledAndRequeued) {
  const bool can_run = run("PATH=$PATH:/usr/sbin; type slurmctld slurmd sbatch ip && [ $(id -u) = "
                           "0 ] && unshare --net true")
                           .status == 0;
  if (!can_run && std::getenv("WAVEBROOK_REQUIRE_SLURM") == nullptr)
    GTEST_SKIP() << "it needs Slurm, and root";
  make_source("'take 1%a.mkv'");
  const std::string options = "--profile dirac --gop 10";
  output_of(fmt::format(
      "PATH=$PATH:/usr/sbin unshare --net --pid --fork --kill-child --mount-proc "
      "'{0}/tests/app/cluster' '{0}/scripts/slurm-encode' 'take 1%a.mkv' 'out $x.mkv' {1}",
      source_folder().string(), options));
  output_of("wavebrook encode 'take 1%a.mkv' -o single.mkv " + options);
  for (const char* stream : {"v", "a"})
    EXPECT_EQ(packets_of("'out $x.mkv'", stream), packets_of("single.mkv", stream));
  EXPECT_FALSE(std::filesystem::exists(path("out $x.mkv.parts")));
}

}  // namespace
}  // namespace wavebrook::test
