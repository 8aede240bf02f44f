// How the fast backends choose a disparity. The least key is the best.
#pragma once

#include "kernels/stereo/stereo.h"

namespace wavebrook {

// A key is a cost, and below it the disparity.
inline constexpr int kDisparityBits = 8;
inline constexpr int32_t kNoMatch = 0x7F7F7F7F;  // Above any key, and easy to fill with.
static_assert(kDisparityLimit == 1 << kDisparityBits);

// The result for pixel `x`, given the least keys of a row. cost_of(d) is for that pixel.
template <class CostOf>
constexpr uint16_t checked_disparity(const StereoSettings& settings, const int32_t* left_keys,
                                     const int32_t* right_keys, int x, CostOf cost_of) {
  if (x < settings.min_disparity) return 0;
  const int d = left_keys[x] % kDisparityLimit;
  const int gap = right_keys[x - d] % kDisparityLimit - d;
  if (gap < -1 || gap > 1) return 0;
  int result = kDisparityUnit * d;
  if (d > settings.min_disparity && d + 1 < settings.min_disparity + settings.disparities &&
      d < x) {
    const int before = cost_of(d - 1);
    const int after = cost_of(d + 1);
    result += kDisparityUnit / 2 * (before - after) /
              (std::max(before, after) - (left_keys[x] >> kDisparityBits));
  }
  return std::max(result, 1);
}

}  // namespace wavebrook
