// A shell for tests that spoil the demo clip, and check what the filters make of it.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/shell.h"

namespace wavebrook::test {

class FootageShell : public testing::Test, protected Shell {
 protected:
  void make_footage(const std::string& name, int frames, const std::string& filters = "null",
                    int first = 0) const {
    output_of(fmt::format(
        "ffmpeg -v error -y -r 24000/1001 -i '{}/assets/cockatoo-720p.mp4' -an -vf "
        "'trim=start_frame={}:end_frame={},setpts=PTS-STARTPTS,scale=320:180,format=yuv420p,{}' {}",
        source_folder().string(), first, first + frames, filters, name));
  }

  double psnr_of(const std::string& name, const std::string& truth) const {
    return std::stod(output_of(fmt::format(
        "ffmpeg -r 1 -i {} -r 1 -i {} -lavfi psnr -f null - 2>&1 | grep -oP 'average:\\K\\S+'",
        name, truth)));
  }

  std::vector<std::string> hashes_of(const std::string& name) const {
    return words_of("ffmpeg -v error -i " + name +
                    " -an -fps_mode passthrough -f framemd5 - | grep -v '^#' | cut -d, -f6");
  }
};

}  // namespace wavebrook::test
