// The cpu and gpu backends measure a block at several quantisers in one pass over it.
#pragma once

#include <cstdint>

namespace wavebrook {

inline constexpr int kWindow = 4;

// A size at each QP of a window.
struct alignas(16) WindowSizes {
  uint32_t at[kWindow];
};

// A code takes one bit, two for each step of its exponent, and one more for a sign. So a block's
// bits are the position after its last nonzero value plus the extra bits of all of them.
struct BlockMeasure {
  WindowSizes extra_bits;
  WindowSizes end;

  constexpr uint32_t bits(int k) const { return extra_bits.at[k] + end.at[k]; }
  constexpr uint32_t bytes(int k) const { return (bits(k) + 7) / 8; }
};

// The QPs first, first + step, and so on.
struct Window {
  int first;
  int step = 1;

  constexpr int qp(int k) const { return first + k * step; }
};

}  // namespace wavebrook
