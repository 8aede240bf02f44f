// Bad input gives one line that names the cause, a nonzero status, and no harm to any file.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Refusal : public testing::Test, protected Shell {
 protected:
  Refusal() {
    make_clip("in.y4m");
    output_of("echo precious >old.mkv");
  }

  void expect(int status, const std::string& command, const std::string& cause) const {
    SCOPED_TRACE(command);
    const std::vector<std::string> before = files();
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
    EXPECT_EQ(files(), before);
    EXPECT_EQ(output_of("cat old.mkv"), "precious\n");
  }
  void expect_of_input(const std::string& name, const std::string& cause) const {
    expect(1, "wavebrook encode " + name + " -o old.mkv --overwrite", cause);
  }
  void expect_of_options(const std::string& options, const std::string& cause) const {
    expect(2, "wavebrook encode in.y4m -o old.mkv --overwrite " + options, cause);
  }
};

TEST_F(Refusal, InputsThatAreNoVideo) {
  output_of(
      ": >empty.mp4; yes 'some notes' | head -c 3000 >notes.txt; seq 3000 >junk.mp4; cp junk.mp4 "
      "junk.vc2; mkdir folder;"
      "ffmpeg -v error -f lavfi -i sine=duration=0.1 sound.wav; head -n 1 in.y4m >header.y4m");
  expect_of_input("missing.mp4", "missing.mp4: cannot open it: No such file");
  expect_of_input("empty.mp4", "the file is empty");
  expect_of_input("notes.txt", "not a video");
  expect_of_input("junk.mp4", "not a video");
  expect_of_input("junk.vc2", "no frame can be decoded");
  expect_of_input("folder", "it is a folder");
  expect_of_input("sound.wav", "no video stream");
  expect_of_input("header.y4m", "holds no frame");
  expect_of_input("$'two\\nlines'", "two\\x0alines");
  expect(1, "wavebrook decode in.y4m -o out.yuv", "not VC-2");
  expect(1, "wavebrook probe in.y4m", "not VC-2");
}

TEST_F(Refusal, ImpossibleFilters) {
  expect_of_options("-f blur", "use restore, progressive, deinterlace, deinterlace-mc");
  expect_of_options("-f median=3,", "there is no filter \"\"");
  expect_of_options("-f median=4", "must be odd and 3 to 7, not 4");
  expect_of_options("-f dilate=33", "must be odd and 1 to 31");
  expect_of_options("-f erode=3x", "takes the side of its window");
  expect_of_options("-f deinterlace=bob", "frame or field");
  expect_of_options("-f deinterlace,deinterlace", "only once");
  expect_of_options("-f tonemap=bright", "nits");
}

TEST_F(Refusal, ImpossibleMatchingAndKernels) {
  make_clip("small.png", "", "48x64", 1);
  const std::string stereo = "wavebrook stereo in.y4m in.y4m -o out.png ";
  expect(2, stereo + "--window 8x9", "must be odd");
  expect(2, stereo + "--window 9x", "such as 9x9");
  expect(2, stereo + "--window ' 9 x +9'", "takes a size such as 9x9");
  expect(2, stereo + "--disparities 0", "--disparities must be 1 to 256");
  expect(2, stereo + "--min-disparity 200", "0 to 255, not 200 to 263");
  expect(2, stereo + "--volume costs.txt", "must end in .npy");
  expect(1, "wavebrook stereo in.y4m small.png -o out.png",
         "the left is 96x64, and the right 48x64");
  expect(2, "wavebrook stereo small.png small.png -o small.png --overwrite", "replace the input");
  expect(2, "wavebrook motion in.y4m -o out.csv --block 12", "4, 8 or 16");
  expect(2, "wavebrook motion in.y4m -o out.csv --range 65", "hierarchical");
  expect(2, "wavebrook motion in.y4m -o out.txt", "no .csv");
  expect(1, "wavebrook motion in.y4m -o - -q >/dev/full", "No space left");
  expect(2, "wavebrook kernel blur", "use haar, wavelet");
  expect(2, "wavebrook kernel median -x 0", "-x must be 1 to 16384");
  expect(2, "wavebrook kernel sort -x 65536 -y 65536", "at most 134217728 values");
  expect(2, "wavebrook kernel dilate --window 4", "must be odd");
  expect(2, "wavebrook kernel sort --window 3", "sort does not take --window");
  expect(1, "wavebrook kernel sad3d -x 16384 -y 8192 --disparities 256 -e",
         "the volume needs 274.9 GB");
}

TEST_F(Refusal, PicturesBeyondTheLimits) {
  output_of(
      "echo 'YUV4MPEG2 W16386 H2 F25:1' >wide.y4m; echo 'YUV4MPEG2 W12000 H12000 F25:1' "
      ">large.y4m");
  expect_of_input("wide.y4m", "16386x2 is beyond the limit");
  expect_of_input("large.y4m", "12000x12000 is beyond the limit");
}

TEST_F(Refusal, ImpossibleOptions) {
  expect_of_options("--bitrate 1k", "the headers alone need");
  expect_of_options("--bitrate fast", "such as 200M");
  expect_of_options("--bitrate -5M", "--bitrate");
  expect_of_options("--ratio 0", "ratio must be above 0");
  expect_of_options("--ratio nan", "ratio");
  expect_of_options("--ratio 4 --lossless", "only one of");
  expect_of_options("--qindex 116", "0 to 115");
  expect_of_options("--depth 5", "1 to 4");
  expect_of_options("--wavelet cdf", "dd97, legall");
  expect_of_options("--profile ld --lossless", "constant size");
  expect_of_options("--pix-fmt rgb24", "use yuv420p");
  expect_of_options("--backend tpu", "no backend");
  expect_of_options("--threads 0", "--threads");
  expect_of_options("--frames 0", "--frames");
  expect_of_options("--sharpen", "--sharpen");
  expect(2, "wavebrook encode in.y4m -o out.avi", ".mkv, .mov or .ts");
  expect(2, "wavebrook bench nothing", "hq-encode-4k");
}

TEST_F(Refusal, AGpuThatIsNotThere) {
  expect(1, "wavebrook encode in.y4m -o out.mkv --backend gpu --device 99", "no GPU");
  expect(1,
         "CUDA_VISIBLE_DEVICES= HIP_VISIBLE_DEVICES=-1 wavebrook encode in.y4m -o out.mkv "
         "--backend gpu",
         "no GPU");
}

TEST_F(Refusal, OutputsThatCannotBeWritten) {
  expect(1, "wavebrook encode in.y4m -o old.mkv", "--overwrite");
  expect(2, "wavebrook encode old.mkv -o ./old.mkv --overwrite", "would replace the input");
  expect(1, "wavebrook encode in.y4m -o nowhere/out.mkv", "No such file or directory");
  for (const std::string extension : {"vc2", "mkv", "mov", "ts"}) {
    output_of("ln -s /dev/full full." + extension);
    expect(1, "wavebrook encode in.y4m -q -o full." + extension, "No space left on device");
  }
  expect(1, "ulimit -f 4; wavebrook encode in.y4m -q -o old.mkv --overwrite", "File too large");
}

TEST_F(Refusal, AnInterruptedRunLeavesNoDebris) {
  const Outcome outcome =
      run(R"(mkfifo pipe; wavebrook encode pipe -o old.mkv --overwrite & exec 3>pipe
      ffmpeg -v error -f lavfi -i testsrc=duration=1 -pix_fmt yuv420p -f yuv4mpegpipe - >&3
      timeout 20 bash -c 'until ls old.partial.mkv; do sleep 0.05; done' || exit 9
      kill -TERM $!; wait $!)");
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_THAT(files(), testing::ElementsAre("in.y4m", "old.mkv", "old.partial.mkv", "pipe"));
  EXPECT_EQ(output_of("cat old.mkv"), "precious\n");
  make_clip("long.y4m", "-pix_fmt yuv420p", "320x240", 200);
  EXPECT_EQ(
      run(R"(rm old.partial.mkv; wavebrook encode long.y4m --profile dirac --backend reference -o new.mkv &
      timeout 20 bash -c 'until ls .wavebrook-*.part; do sleep 0.05; done' || exit 9
      kill -TERM $!; wait $!)")
          .status,
      128 + SIGTERM);
  EXPECT_THAT(files(), testing::ElementsAre("in.y4m", "long.y4m", "old.mkv", "pipe"));
}

}  // namespace
}  // namespace wavebrook::test
