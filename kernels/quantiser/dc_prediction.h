// Low Delay DC prediction, for the cpu and gpu backends.
#pragma once

#include <cstdint>

namespace wavebrook {

// Neighbours outside the band are ignored.
constexpr int32_t predict_dc(int x, int y, int32_t left, int32_t above, int32_t above_left) {
  if (x == 0 || y == 0) return x > 0 ? left : (y > 0 ? above : 0);
  // A bias that is a multiple of 3 turns the division into an unsigned one, which rounds down.
  const uint64_t sum = int64_t{left} + above + above_left + 1 + (int64_t{3} << 32);
  return static_cast<int32_t>(sum / 3);
}

// Modulo 2^32.
constexpr int32_t add_prediction(int32_t residual, int32_t prediction) {
  return static_cast<int32_t>(static_cast<uint32_t>(residual) + prediction);
}

}  // namespace wavebrook
