// Finds a video's scan and cadence from short runs of its frames. Each run is judged alone, and the
// runs then vote.
#pragma once

#include "codec/filters/analysis/findings.h"
#include "codec/filters/field_matcher.h"

namespace wavebrook {

class ScanFinder {
 public:
  // Takes a frame with its two neighbours, and waits for the stream.
  Status add(Stream& stream, FilterInput from);
  // Takes how long the run's frames last in the mean, in periods of the video's frame rate.
  void end_run(double duration) { runs_.push_back({std::exchange(frames_, {}), duration}); }
  void conclude(double frame_rate, Findings& findings) const;

  // This is what a frame shows if its fields are taken in one order.
  struct Evidence {
    FieldMatcher::Order order;
    bool is_whole;  // The two fields are one picture.
    bool has_moved;
    double change, motion;
  };

 private:
  struct Run {
    std::vector<std::array<Evidence, 2>> frames;  // The top field is first in the first of each.
    double duration;
  };

  FieldMatcher matchers_[2] = {FieldMatcher(true), FieldMatcher(true)};
  std::vector<std::array<Evidence, 2>> frames_;
  std::vector<Run> runs_;
};

}  // namespace wavebrook
