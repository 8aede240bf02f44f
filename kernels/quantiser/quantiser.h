// The quantiser tables of SMPTE ST 2042-1.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/wavelet/layout.h"

namespace wavebrook {

// Factors above this index do not fit 31 bits. A stream may name them, over slices of zeros.
inline constexpr int kMaxQuantIndex = 115;

// Four times the step size.
constexpr uint32_t quant_factor(int index) {
  const uint64_t base = uint64_t{1} << (std::min(index, int{kMaxQuantIndex}) / 4);
  switch (std::min(index, int{kMaxQuantIndex}) % 4) {
    case 0:
      return 4 * base;
    case 1:
      return (503829 * base + 52958) / 105917;
    case 2:
      return (665857 * base + 58854) / 117708;
    default:
      return (440253 * base + 32722) / 65444;
  }
}

constexpr uint32_t quant_offset(int index) {
  return index < 2 ? index + 1 : (quant_factor(index) + 1) / 2;
}

// How much finer than its slice's index each band is quantised.
using QuantMatrix = std::array<uint8_t, kMaxBands>;

constexpr int band_index(int slice_index, const QuantMatrix& matrix, int band) {
  return std::max(slice_index - matrix[band], 0);
}

}  // namespace wavebrook
