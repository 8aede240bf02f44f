// For tests that make an awkward file with FFmpeg, and look at what becomes of it.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {

class Recipes : public testing::Test, protected Shell {
 protected:
  // In the commands, `ff` is a quiet FFmpeg, and $V and $A are inputs of video and of sound.
  void make(const std::string& commands) const {
    output_of(R"(set -e; ff() { ffmpeg -v error -y "$@"; }
        V='-f lavfi -i testsrc2=s=96x64'; A='-f lavfi -i sine=r=48000'
        )" + commands);
  }
  // What it says.
  std::string encode(const std::string& arguments) const {
    return output_of("wavebrook encode --overwrite " + arguments + " 2>&1");
  }
  // It must say this, and fail for it under --strict.
  void expect_loss(const std::string& arguments, const std::string& words) const {
    const Outcome strict = run("wavebrook " + arguments + " --overwrite --strict");
    EXPECT_EQ(strict.status, 1) << arguments;
    EXPECT_THAT(strict.err, testing::HasSubstr(words));
    EXPECT_THAT(run("wavebrook " + arguments + " --overwrite").err, testing::HasSubstr(words));
  }
  int frames_in(const std::string& name) const {
    return std::stoi(ffprobe(name, "stream=nb_read_frames", "-count_frames -select_streams v"));
  }
  double seconds_of(const std::string& name) const {
    return std::stod(ffprobe(name, "format=duration"));
  }
};

}  // namespace wavebrook::test
