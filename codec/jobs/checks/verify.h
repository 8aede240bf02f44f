// Checks stored files by their checksums and their containers' CRCs, without decoding them.
#pragma once

#include "codec/pipeline/request.h"

namespace wavebrook {

struct Verdict {
  enum class Outcome { kIntact, kUnchecked, kDamaged, kDifferent, kUnreadable, kIgnored };

  std::string path;
  Outcome outcome = Outcome::kUnchecked;
  std::vector<std::string> problems;  // The first hundred.
  int64_t frames = 0;                 // Of VC-2 or Dirac.
  int64_t bytes = 0;
  bool has_checksums = false;  // For every picture.
  bool has_other_tracks = false;
  bool has_container_crcs = false;  // Which cover those too.
};

// `on_progress` hears of the frames so far, and of the share of the file.
Verdict verify_file(const std::string& path,
                    const std::function<void(const Progress&)>& on_progress = {});

// Any thread may call these, one at a time.
struct VerifyObserver {
  std::function<void(const Verdict&)> on_finished;
  std::function<void(const Progress&)> on_progress;  // Its share is of all the bytes.
};

// Several at a time. A folder gives all files below it but the hidden ones; those that are no
// videos are ignored.
Result<std::vector<Verdict>> verify_all(std::span<const std::string> paths, int jobs,
                                        const VerifyObserver& observer);

}  // namespace wavebrook
