// What an error in a band costs, for the decisions that trade error against bits.
//
// An error is value * value * weight in floats, cut to an integer. Every machine rounds such
// products alike, and all sums are of integers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace wavebrook {

// One over the square of a band's step under a slice's index, as if steps could be below 1.
constexpr float error_weight(int index, int matrix_entry) {
  constexpr uint32_t kBias = 127, kFractionOfRootTwo = 0x3504F3;
  const int halves = matrix_entry - index;
  return std::bit_cast<float>((kBias + (halves >> 1)) << 23 | (halves & 1) * kFractionOfRootTwo);
}

constexpr uint32_t weighted_square(int32_t value, float weight, float most) {
  const auto real = static_cast<float>(value);
  return static_cast<int32_t>(std::min(real * real * weight, most));
}

}  // namespace wavebrook
