// The decoder's buffer (the VBV) fills at --max-rate until it is full, and in each frame period the
// next picture in coding order leaves it. A GOP cannot see the others, which may be coded at the
// same time or on other machines. So each starts with the buffer half full, and must leave it so.
#pragma once

#include <span>

#include "codec/dirac/encode/plan.h"

namespace wavebrook::dirac {

// The pictures from `first` to `last` take this many more bytes than the buffer can give them.
struct Shortage {
  int first, last;
  double bytes;
};

class DecoderBuffer {
 public:
  // Gives nothing for a plan without a maximum rate.
  static std::optional<DecoderBuffer> of(const Plan& plan);

  // Finds the worst shortage of a GOP whose pictures have these sizes.
  std::optional<Shortage> find_shortage(std::span<const double> sizes) const;

 private:
  double capacity_ = 0, per_frame_ = 0;
  int gop_ = 0;
};

}  // namespace wavebrook::dirac
