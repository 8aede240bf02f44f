// Chooses how deep to transform a residual. Where motion has predicted well it is nearly white, and
// further levels only spread it out; where light or shape has changed they pack it.
#pragma once

#include <vector>

#include "kernels/runtime/picture.h"

namespace wavebrook::dirac {

class DepthChooser {
 public:
  // Chooses 1 to `max_depth` from a few strips of a residual's luma, in device memory, and waits.
  Result<int> choose(Stream& stream, PlaneView<uint16_t> residual, double step, int max_depth);

 private:
  Buffer strips_;
  std::vector<int> sums_;
};

}  // namespace wavebrook::dirac
