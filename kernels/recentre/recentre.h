// Takes the mean error of each block of a decoded plane off the source, so that a second coding of
// it has none. Haar without a shift needs this: it rounds each mean of two samples up, and a
// decoder takes that back only where their difference is still odd after quantising.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

struct Recentring {
  static constexpr int kDitherLevels = 16;

  // Gives what is taken off each sample of a block: its mean error, rounded to whole steps.
  constexpr int correction(int error_sum, int samples, int column, int row) const {
    const int threshold =
        dithers ? 2 * ((7 * column + 10 * row) % kDitherLevels) + 1 : kDitherLevels;
    const int unit = samples * step;
    const int64_t raised = int64_t{2} * kDitherLevels * error_sum + int64_t{threshold} * unit;
    const int64_t divisor = int64_t{2} * kDitherLevels * unit;
    const int64_t steps = (raised >= 0 ? raised : raised - divisor + 1) / divisor;
    return static_cast<int>(steps * step);
  }

  AnyPlane source, decoded, to;  // All three have one format.
  int side;                      // A block's side is 2, 4, 8 or 16. Those at the edges may be cut.
  int step;
  bool dithers;  // If so, the blocks round at different thresholds, and the plane's mean is exact.
};

// Queues the work.
WB_OPERATION(recentre, void(Stream&, const Recentring&));

}  // namespace wavebrook
