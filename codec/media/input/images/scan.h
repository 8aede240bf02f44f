// A scan is a folder with one run of numbered frames, and perhaps a file of sound.
#pragma once

#include <filesystem>
#include <span>

#include "codec/media/files/numbered_files.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct ImageRun {
  std::string pattern() const { return name.pattern(name.digits); }

  NumberedName name;  // The name has the fewest digits of any image.
  std::vector<std::string> images;
};

struct ScanFolder {
  // Takes the files of one folder. Without a run, it has no sound either.
  static ScanFolder among(std::span<const std::filesystem::path> paths);
  static ScanFolder read(const std::filesystem::path& folder);

  // Fails if it is not clear which frames or which sound are meant.
  Status check() const;
  std::vector<std::string> files() const;

  std::vector<ImageRun> runs;
  std::vector<std::string> sounds;
};

}  // namespace wavebrook::media
