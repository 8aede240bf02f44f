// Pipes that hold no frame back, and outputs that survive the end of their job.
#include <csignal>

#include "tests/support/link_steps.h"

namespace wavebrook::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Live : public LinkSteps {
 protected:
  void SetUp() override {
    make("ff $V $A -t 3 -c:v rawvideo -c:a pcm_s16le in.nut -t 3 in.y4m; mkfifo pipe");
  }

  // Gives the job these bytes, keeps its pipe open, and then signals it.
  Outcome interrupt(const std::string& command, const std::string& feed, const std::string& signal,
                    const std::string& ready = "true") const {
    return run(fmt::format(R"(set -m; wavebrook {} <pipe & job=$!; exec 3>pipe; {} >&3
        timeout 60 bash -c 'until {}; do sleep 0.05; done'; kill -{} $job; wait $job)",
                           command, feed, ready, signal));
  }
};

// The next frame goes in only once the one before has come out.
TEST_F(Live, PipesHoldNoFrameBack) {
  for (const std::string size : {"16x16", "320x240"}) {
    const int bytes = size == "16x16" ? 384 : 115'200;
    for (const std::string threads : {"1", "3"}) {
      for (const bool is_y4m : {true, false}) {
        const std::string script = fmt::format(
            R"(coproc {{ wavebrook encode - -q -o - --qindex 0 --threads {0} {1} | wavebrook decode - -q -o - --threads {0} {2}; }}
            exec 3>&${{COPROC[1]}} 4<&${{COPROC[0]}} {{COPROC[1]}}>&-; job=$COPROC_PID
            {3}
            for i in 1 2 3 4; do
              head -c {4} /dev/urandom >frame; {5}
              cat frame >&3; {6}
              timeout 30 head -c {4} <&4 | cmp - frame || exit 9
            done
            exec 3>&-; wait $job)",
            threads, is_y4m ? "" : "--rate 25 --size " + size, is_y4m ? "" : "--raw",
            is_y4m ? fmt::format("s={}; echo YUV4MPEG2 W${{s%x*}} H${{s#*x}} F25:1 C420mpeg2 >&3",
                                 size)
                   : "",
            bytes, is_y4m ? "echo FRAME >&3" : "",
            is_y4m ? "until [[ $line == FRAME ]]; do read -t 30 line <&4 || exit 8; done; line="
                   : "");
        const Outcome outcome = run(script);
        EXPECT_EQ(outcome.status, 0) << script << outcome.err;
      }
    }
  }
}

TEST_F(Live, ABareStreamSurvivesRemuxingAndStillShowsACut) {
  output_of(
      "wavebrook encode - -o - <in.y4m | ffmpeg -v error -i - -c copy copy.mkv; wavebrook encode "
      "in.y4m -o out.vc2");
  EXPECT_EQ(run("wavebrook verify --strict copy.mkv out.vc2").status, 0);
  for (const int missing : {13, 38})  // The end of the sequence, and the end mark too.
    EXPECT_THAT(run(fmt::format("head -c -{} out.vc2 | wavebrook verify -", missing)).out,
                HasSubstr("cut off"));
}

TEST_F(Live, ASignalFinishesTheOutput) {
  encode("in.y4m -o whole.vc2");
  for (const std::string name : {"out.vc2", "out.mkv", "out.mov", "out.ts", "out.drc"}) {
    const std::string signal = name == "out.mkv" ? "TERM" : "INT";
    const Outcome outcome =
        interrupt("encode - --live -o " + name, "cat in.nut", signal, "test -s " + name);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(output_of("wavebrook verify " + name), HasSubstr("75 frames"));
  }
  EXPECT_NEAR(seconds_of("out.mov"), 3, 0.05);
  EXPECT_NEAR(seconds_of("out.mkv"), 3, 0.05);
  EXPECT_EQ(
      interrupt("decode - --live -o out.y4m", "head -c -100 whole.vc2", "INT", "test -s out.y4m")
          .status,
      0);
  EXPECT_EQ(frames_in("out.y4m"), 74);
}

TEST_F(Live, AllButTheLastSecondPlaysAfterAKill) {
  for (const std::string name : {"out.vc2", "out.mkv", "out.mov", "out.ts"}) {
    const std::string plays = fmt::format(
        "(($(ffmpeg -v quiet -i {} -an -fps_mode passthrough -f framecrc - | grep -c ^0) >= 55))",
        name);
    EXPECT_EQ(interrupt("encode - --live -o " + name, "cat in.nut", "KILL", plays).status,
              128 + SIGKILL);
    EXPECT_GE(frames_in(name), 55) << name;
    EXPECT_GE(
        std::stoi(output_of(fmt::format("(wavebrook decode {} --raw -o - || true) | wc -c", name))),
        55 * 96 * 64 * 3 / 2);
  }
}

TEST_F(Live, AFullDiskFinishesTheOutput) {
  for (const std::string name : {"out.vc2", "out.mkv", "out.mov", "out.ts"}) {
    const Outcome outcome =
        run("ulimit -f 120; wavebrook encode in.nut --ratio 3 --live -o " + name);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("holds all frames so far"));
    EXPECT_EQ(run("wavebrook verify " + name).status, 0) << name;
    EXPECT_GE(frames_in(name), 8) << name;
  }
  if (run("mkdir disk; unshare -rm mount -t tmpfs none disk").status != 0)
    GTEST_SKIP() << "no small disk can be made";
  EXPECT_THAT(run("unshare -rm sh -c 'mount -t tmpfs -o size=200k none disk; wavebrook filter "
                  "in.y4m -f median --live -o disk/out.y4m; cp disk/out.y4m .'")
                  .err,
              HasSubstr("No space left"));
  EXPECT_GE(frames_in("out.y4m"), 16);
  EXPECT_EQ(run("wavebrook encode out.y4m --strict -o again.vc2").status, 0);
}

TEST_F(Live, AnInterruptedPipeIsKeptAsPartial) {
  for (const std::string kept : {"out.partial.mkv", "out.partial-2.mkv"}) {
    const Outcome outcome = interrupt("encode - -o out.mkv", "head -c -100 in.y4m", "INT");
    EXPECT_EQ(outcome.status, 128 + SIGINT);
    EXPECT_THAT(outcome.err, HasSubstr("kept as " + kept));
    EXPECT_THAT(output_of("wavebrook verify --strict " + kept), HasSubstr("74 frames"));
  }
  EXPECT_THAT(files(),
              ElementsAre("in.nut", "in.y4m", "out.partial-2.mkv", "out.partial.mkv", "pipe"));
}

TEST_F(Live, AStopBeforeTheFirstFrameWritesNothing) {
  const Outcome outcome =
      run(R"(wavebrook encode pipe --live -o out.mkv & exec 3>pipe; kill -TERM $!; wait $!)");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("before the first frame"));
  EXPECT_THAT(files(), ElementsAre("in.nut", "in.y4m", "pipe"));
}

}  // namespace
}  // namespace wavebrook::test
