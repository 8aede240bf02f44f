// A scratch folder in which tests run wavebrook and FFmpeg as a user would.
#pragma once

#include <filesystem>

#include "tests/support/pictures.h"

namespace wavebrook::test {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Shell {
 public:
  Shell();
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell();

  // Runs a bash command in the folder, with the wavebrook under test first on the path.
  Outcome run(const std::string& command) const;
  // Its standard output. Any other status than 0 fails the test.
  std::string output_of(const std::string& command) const;
  std::vector<std::string> words_of(const std::string& command) const;
  bool is_sanitized() const;
  // FFmpeg's moving test pattern, with the given output options.
  void make_clip(const std::string& name, const std::string& options = "-pix_fmt yuv420p",
                 const std::string& size = "96x64", int frames = 5) const;
  // Copies an MP4 or MOV with a label that turns it anticlockwise.
  void turn(const std::string& from, const std::string& to, int degrees = 90) const;
  // As FFmpeg decodes the file, in its own pixel format.
  Bytes ffmpeg_decode(const std::string& name) const;
  // Comma-separated values from ffprobe, a line for each stream or packet.
  std::string ffprobe(const std::string& name, const std::string& entries,
                      const std::string& options = "") const;

  std::string path(const std::string& name) const { return folder_ / "work" / name; }
  void write(const std::string& name, std::span<const uint8_t> bytes) const;
  Bytes read(const std::string& name) const;
  // Sorted, hidden ones included.
  std::vector<std::string> files() const;

 private:
  std::filesystem::path folder_;
};

Bytes read_file(const std::filesystem::path& path);

// WAVEBROOK_SOURCE names the source tree where the tests have been moved from their build.
std::filesystem::path source_folder();

}  // namespace wavebrook::test
