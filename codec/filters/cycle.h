// Says how the numbers of a filter's outputs follow from those of its inputs.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "codec/syntax/video_format.h"

namespace wavebrook {

struct FrameRange {
  static constexpr int64_t kEndless = int64_t{1} << 40;

  bool contains(int64_t number) const { return number >= first && number < end; }

  int64_t first = 0;
  int64_t end = kEndless;
};

// A filter turns `in` frames into `out` frames, on a grid from frame 0.
struct Cycle {
  Rational applied_to(Rational rate) const;
  // Returns the number of the first output at or after the time of an input.
  int64_t output_at(int64_t input) const;
  // Returns how long after the input that output is, where an input lasts `out` and an output `in`.
  int first_offset(int64_t input) const { return static_cast<int>((in - input * out % in) % in); }
  // Returns the time of an output, in input frames.
  double input_at(double output) const;
  // Returns the inputs that the filter takes at once to make these outputs.
  FrameRange inputs_for(FrameRange outputs) const;

  int in = 1, out = 1;
  int batch = 1;  // It takes so many frames at once: one, or a whole cycle.
  // Each entry stands for a frame beyond a cycle's usual count, as far as those are known. It is
  // the number that the next cycle's first output would have, were there no such frames.
  std::shared_ptr<std::vector<int64_t>> extras;

 private:
  int64_t without_extras(int64_t output) const;
};

}  // namespace wavebrook
