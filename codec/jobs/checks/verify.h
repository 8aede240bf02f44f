// Checks stored files by their checksums and their containers' CRCs, without decoding them.
#pragma once

#include "codec/jobs/for_each_file.h"

namespace wavebrook {

struct FileVerdict {
  enum class Outcome { kIntact, kUnchecked, kPart, kDamaged, kDifferent, kUnreadable, kIgnored };

  std::string path;
  Outcome outcome = Outcome::kUnchecked;
  std::vector<std::string> problems;  // Only the first hundred are kept.
  int64_t frames = 0;                 // Only those of VC-2, Dirac and FFV1 are counted.
  int64_t bytes = 0;
  bool has_checksums = false;       // Every picture has a checksum.
  bool shows_end = true;            // If not, frames may be missing after the last.
  bool has_other_tracks = false;    // A timecode does not count.
  bool has_container_crcs = false;  // These cover the other tracks too.
  std::vector<std::string> gaps;    // These say what a recording's link has lost.
};

FileVerdict verify_file(const std::string& path);

// Checks `jobs` files at a time, as for_each_file() does. A folder gives all files below it but the
// hidden ones, and those that are no videos are ignored.
Result<std::vector<FileVerdict>> verify_all(
    std::span<const std::string> paths, int jobs,
    const std::function<void(const FileVerdict&)>& on_finished,
    const ProgressListener& on_progress);

}  // namespace wavebrook
