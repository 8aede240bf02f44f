// Where the fast backends, and the motion search, find a displaced area of a reference.
#pragma once

#include "kernels/prediction/prediction.h"

namespace wavebrook {

// The four half samples around the area's first position. Its other positions are at the same
// offsets from these as in the picture.
struct Fetch {
  [[gnu::always_inline]] constexpr Fetch(const HalfSamples& plane, int x, int y, Vector vector,
                                         const BlockGrid& grid, int precision)
      : Fetch(plane, 8 * x + (vector.x >> grid.across.subsampling) * (8 >> precision),
              8 * y + (vector.y >> grid.down.subsampling) * (8 >> precision)) {}

  // In 16ths.
  constexpr int weight(int corner) const {
    return (corner % 2 == 0 ? 4 - fraction_x : fraction_x) *
           (corner < 2 ? 4 - fraction_y : fraction_y);
  }

  const uint8_t* corners[4];   // One whose weight is 0 repeats its neighbour.
  int fraction_x, fraction_y;  // In quarters of a half sample.

 private:
  // Beyond the margin everything repeats, so an area further out may be fetched from there.
  [[gnu::always_inline]] constexpr Fetch(const HalfSamples& plane, int eighths_x, int eighths_y)
      : corners{}, fraction_x(eighths_x & 3), fraction_y(eighths_y & 3) {
    const int left =
        std::min(std::max(eighths_x >> 2, -2 * HalfSamples::kMargin), 2 * plane.size.width);
    const int top =
        std::min(std::max(eighths_y >> 2, -2 * HalfSamples::kMargin), 2 * plane.size.height);
    for (int corner = 0; corner < 4; ++corner) {
      const int x = left + (corner % 2 != 0 && fraction_x != 0 ? 1 : 0);
      const int y = top + (corner >= 2 && fraction_y != 0 ? 1 : 0);
      corners[corner] = plane.origin + (((y & 1) * 2 + (x & 1)) * plane.phase_step +
                                        (y >> 1) * plane.stride + (x >> 1));
    }
  }
};

}  // namespace wavebrook
