// Semi-global matching (Hirschmueller) on the census transform, along the rows and the columns.
//
// The cost of a disparity is the number of census bits that differ. Along each of four paths, a
// pixel adds to it the cheapest way to come from the pixel before, with a penalty for any change of
// disparity. The sums of the four are then chosen from as in stereo.h.
#pragma once

#include "kernels/stereo/stereo.h"

namespace wavebrook {

struct SemiGlobal {
  // A bit says whether a pixel of this window, without its corners, is darker than the middle.
  static constexpr Size kCensus = {7, 5};
  static constexpr int kPaths = 4;
  // Where the partner would lie outside the picture. It lets paths carry a disparity into the
  // margin.
  static constexpr int kCostOutside = 7;
  static constexpr int kStepPenalty = 12;  // For a change of 1.
  static constexpr int kMaxJumpPenalty = 80;
  static_assert(2 * (30 + kMaxJumpPenalty) <= UINT8_MAX, "two paths fit in a byte");

  static constexpr int grey(uint32_t pixel) {
    return static_cast<int>((pixel & 0xFF) + 2 * (pixel >> 8 & 0xFF) + (pixel >> 16 & 0xFF)) / 4;
  }
  static constexpr bool is_in_census(int dx, int dy) {
    const bool is_corner = dx * dx == 9 && dy * dy == 4;
    return !is_corner && (dx != 0 || dy != 0);
  }
  // For a larger change. Depth jumps mostly where the picture has an edge.
  static constexpr int jump_penalty(int grey, int grey_before) {
    const int edge = grey > grey_before ? grey - grey_before : grey_before - grey;
    const int penalty = kMaxJumpPenalty - 4 * edge;
    return penalty > kStepPenalty ? penalty : kStepPenalty;
  }
};

// The job's volume is not used.
WB_OPERATION(match_semi_globally, Status(Stream&, const StereoJob&, Buffer& scratch));
// A pixel without a match takes the smaller of the nearest disparities on either side in its row,
// as what one camera cannot see is the background. The planes are distinct.
WB_OPERATION(fill_unmatched, void(Stream&, PlaneView<uint16_t> from, PlaneView<uint16_t> to));

}  // namespace wavebrook
