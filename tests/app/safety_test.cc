// When the machine or the streams around a job fail it, no wrong or partial output is left.
#include "tests/support/recipes.h"

namespace wavebrook::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Safety = Recipes;

TEST_F(Safety, AnInputThatShrinksIsAFailure) {
  make("ff -f lavfi -i testsrc2=s=320x240 -frames:v 400 in.y4m");
  const Outcome outcome =
      run("wavebrook encode in.y4m --threads 2 -o - | (head -c 1 >first; truncate -s 1000 in.y4m; "
          "wc -c)");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
}

TEST_F(Safety, ACutOffSourceIsNotCalledLossless) {
  for (const auto& [name, options] : {std::pair{"in.avi", "-c:v huffyuv"},
                                      {"in.avi", "-c:v mjpeg -c:a pcm_s16le"},
                                      {"in.mxf", "-c:v mpeg2video"},
                                      {"in.dv", "-target pal-dv"},
                                      {"in.mkv", "-c:v ffv1"}}) {
    SCOPED_TRACE(options);
    make(fmt::format("ff $V $A -t 0.8 {} {}", options, name));
    encode(fmt::format("{} --lossless --strict -o out.mkv", name));
    Bytes bytes = read(name);
    for (const double share : {0.83, 0.9, 0.8}) {
      bytes.resize(static_cast<size_t>(share * static_cast<double>(bytes.size())));
      write(name, bytes);
      EXPECT_THAT(encode(fmt::format("{} --lossless -o out.mkv", name)), HasSubstr("ends early"));
      EXPECT_EQ(
          run(fmt::format("wavebrook encode {} --lossless --strict -o strict.mkv", name)).status,
          1);
    }
  }
}

TEST_F(Safety, LackOfMemoryIsNeverTakenForTheEnd) {
  if (is_sanitized()) GTEST_SKIP() << "sanitizers reserve much address space";
  make("ff -f lavfi -i color=s=3840x2160 -frames:v 6 in.y4m");
  for (int megabytes = 400; megabytes <= 1000; megabytes += 60) {
    const Outcome outcome =
        run(fmt::format("rm -f out.mkv; prlimit --as={}000000 wavebrook encode in.y4m --backend "
                        "cpu --threads 2 --json -o out.mkv",
                        megabytes));
    if (outcome.status == 0) {
      EXPECT_THAT(outcome.out, HasSubstr("\"frames\": 6")) << megabytes;
    } else {
      EXPECT_THAT(outcome.status, testing::AnyOf(1, 127)) << megabytes << ": " << outcome.err;
      EXPECT_THAT(files(), ElementsAre("in.y4m")) << megabytes;
    }
  }
}

TEST_F(Safety, TheInputIsNotReplacedUnderAnotherName) {
  make("ff $V -frames:v 2 in.mkv -frames:v 2 f%d.png");
  for (const std::string command :
       {"encode - -o in.mkv <in.mkv", "encode in.mkv -o - >>in.mkv",
        "filter f%d.png -o f%d.png -f median", "filter f2.png -o f%d.png -f median",
        "encode in.mkv -o out.mkv --framemd5 in.mkv"}) {
    const Outcome outcome = run("wavebrook " + command + " --overwrite");
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("would replace the input"));
  }
}

TEST_F(Safety, ClosedStandardStreamsHarmNoOutput) {
  make("ff $V -frames:v 2000 in.y4m");
  output_of(
      "wavebrook encode - -o cut.vc2 2>&- < <(head -c 100000 in.y4m); wavebrook verify --strict "
      "cut.vc2");
  EXPECT_EQ(run("wavebrook encode in.y4m -o - >&-").status, 1);
  const Outcome outcome = run("wavebrook encode in.y4m -o out.mkv --psnr | head -1");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(files(), testing::Each(testing::Not(testing::StartsWith("."))));
}

TEST_F(Safety, ARateThatWeCouldNotReadBackIsRefused) {
  make("ff -f lavfi -i color=s=320x240 -frames:v 1 in.y4m");
  const Outcome outcome = run("wavebrook encode in.y4m --profile ld --bitrate 7G -o out.vc2");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("beyond the limit"));
}

TEST_F(Safety, SoundPastTheVideoIsNotHeldInMemory) {
  if (is_sanitized()) GTEST_SKIP() << "sanitizers take memory of their own";
  make(
      "ff -f lavfi -i testsrc2=s=64x48:d=1 -f lavfi -i anullsrc=cl=7.1:d=300 -c:v ffv1 -c:a "
      "pcm_s16le in.mkv");
  for (const std::string name : {"out.vc2", "out.mkv"}) {
    EXPECT_LT(std::stoi(output_of(
                  "python3 -c \"import os, resource; assert not os.system('wavebrook encode in.mkv "
                  "--backend cpu -o " +
                  name + "'); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\"")),
              100'000)
        << name;
  }
  EXPECT_NEAR(seconds_of("out.mkv"), 300, 0.1);
}

}  // namespace
}  // namespace wavebrook::test
