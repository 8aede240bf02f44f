#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Batch : public testing::Test, protected Shell {
 protected:
  Batch() {
    output_of("mkdir -p in/day2/.cache && echo note >in/notes.txt && echo x >in/day2/.cache/x.avi");
    make_clip("in/a.y4m");
    make_clip("in/day2/a.mp4");
  }
  std::string outcomes_of(const std::string& arguments) const {
    return run("wavebrook encode --json " + arguments +
               " | python3 -c \"import json, sys; print(*[f['outcome'] for f in "
               "json.load(sys.stdin)['files']])\"")
        .out;
  }
  std::string outputs() const { return output_of("cd out && find . -type f | sort | xargs"); }
};

TEST_F(Batch, KeepsTheFoldersAndGetsPastABadFile) {
  output_of("echo nonsense >in/bad.mov");
  EXPECT_EQ(outcomes_of("in -o out/"), "done failed done ignored\n");
  EXPECT_EQ(outputs(), "./a.mkv ./day2/a.mkv\n");
  const Outcome again = run("wavebrook encode in -o out/");
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.err, HasSubstr("in/bad.mov: it is not a video"));
  EXPECT_THAT(again.err, HasSubstr("0 done, 2 skipped, 1 failed and 1 ignored"));
}

TEST_F(Batch, SkipsOnlyWhatTheSameSettingsMadeOfTheSameFile) {
  EXPECT_EQ(outcomes_of("in -o out/ --ratio 4"), "done done ignored\n");
  EXPECT_EQ(outcomes_of("in -o out/ --ratio 5"), "failed failed ignored\n");
  output_of("touch -d yesterday in/a.y4m");
  EXPECT_EQ(outcomes_of("in -o out/ --ratio 4 --overwrite"), "done skipped ignored\n");
}

TEST_F(Batch, GoesOnAfterAKillAndLeavesNoDebris) {
  make_clip("in/day2/long.y4m", "-pix_fmt yuv420p", "320x240", 100);
  output_of(R"(wavebrook encode in -o out/ --jobs 1 --backend reference &
               timeout 60 bash -c 'until [ -e out/day2/a.mkv ] && ls out/day2/.wavebrook-*; do sleep 0.01; done'
               kill -9 $!; wait; ls out/day2/.wavebrook-*)");
  EXPECT_EQ(outcomes_of("in -o out/"), "skipped skipped done ignored\n");
  EXPECT_EQ(outputs(), "./a.mkv ./day2/a.mkv ./day2/long.mkv\n");
}

TEST_F(Batch, RefusesBeforeAnyWorkWhatWouldLoseAFile) {
  EXPECT_THAT(run("wavebrook encode in/a.y4m in/day2/a.mp4 -o out/").err,
              HasSubstr("would both become out/a.mkv"));
  make_clip("in/b.mkv");
  EXPECT_THAT(run("wavebrook encode in -o in/ --overwrite").err,
              HasSubstr("in/b.mkv: an output would replace this input"));
  EXPECT_EQ(run("wavebrook encode in/a.y4m in/b.mkv -o one.mkv").status, 2);
  EXPECT_THAT(files(), testing::ElementsAre("in"));
}

TEST_F(Batch, AFullDiskFailsEachFileAndKeepsEarlierOutputs) {
  output_of("wavebrook encode in -o out/");
  const Bytes before = read("out/a.mkv");
  const Outcome outcome = run("ulimit -f 4; wavebrook encode in -o out/ --ratio 2 --overwrite");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write it"));
  EXPECT_TRUE(same_bytes(read("out/a.mkv"), before));
  EXPECT_EQ(outputs(), "./a.mkv ./day2/a.mkv\n");
}

}  // namespace
}  // namespace wavebrook::test
