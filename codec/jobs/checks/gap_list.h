// Turns the gap marks of a recording into lines for people, with one line for each run of frames.
#pragma once

#include <string>

#include "codec/syntax/gap_mark.h"

namespace wavebrook {

class GapList {
 public:
  // Marks must come in the order of their frames.
  void add(int64_t frame, const GapMark& mark);

  // Only the first thousand runs have a line.
  std::vector<std::string> lines() const;
  // Counts all that is lost, in one line. It is empty if nothing is.
  std::string summary() const;

 private:
  enum Kind { kMissing, kConcealed, kSilent, kKinds };
  struct Run {
    Kind kind;
    int64_t first, milliseconds, frames;
  };

  void add(const Run& run);

  std::vector<Run> runs_;
  int64_t totals_[kKinds] = {};
};

}  // namespace wavebrook
