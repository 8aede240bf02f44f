// Quantising without a division, for the cpu and gpu backends.
//
// With r = 4 / factor, the number t = (|c| + 1/8) * r + 1 lies at least 1 / (2 * factor) from any
// integer, which is more than floating point can err by (see Magnitude). So floor(t) is exactly
// the quantised magnitude plus one, the number that an exp-Golomb code spells out, and the
// exponent of t gives the code's length.
#pragma once

#include <cstdint>

#include "kernels/quantiser/quantiser.h"

namespace wavebrook {

template <class Real>
constexpr Real quant_reciprocal(int index) {
  return static_cast<Real>(4.0 / quant_factor(index));
}

// Puts a 0 in front of each of the low 16 bits.
constexpr uint32_t spread_bits(uint32_t bits) {
  bits = (bits | bits << 8) & 0x00FF00FF;
  bits = (bits | bits << 4) & 0x0F0F0F0F;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

// Calls put(bits, length) with the code for a magnitude of `successor` - 1, in pieces of at most
// 32 bits. `exponent` is floor(log2(successor)).
template <bool kMayExceed32Bits, class Put>
constexpr void spell_code(uint32_t successor, int exponent, bool negative, Put put) {
  constexpr int kMaxExponent = 15;
  uint32_t digits = successor ^ 1U << exponent;
  if (kMayExceed32Bits && exponent > kMaxExponent) {
    put(spread_bits(digits >> kMaxExponent), 2 * (exponent - kMaxExponent));
    digits &= (1U << kMaxExponent) - 1;
    exponent = kMaxExponent;
  }
  const bool is_zero = exponent == 0;
  put(is_zero ? 1 : spread_bits(digits) << 2 | (negative ? 3 : 2), is_zero ? 1 : 2 * exponent + 2);
}

// magnitude = (|value| * factor + bias) / 4, modulo 2^32.
struct alignas(8) Dequantiser {
  uint32_t factor;
  uint32_t bias;

  constexpr int32_t operator()(int32_t value) const {
    const uint32_t magnitude = value < 0 ? 0U - value : value;
    const auto result = static_cast<int32_t>(value == 0 ? 0 : (magnitude * factor + bias) >> 2);
    return value < 0 ? -result : result;
  }
};

// For every index that a slice can name.
inline constexpr auto kDequantisers = [] {
  std::array<Dequantiser, 256> table{};
  for (int index = 0; index < 256; ++index)
    table[index] = {quant_factor(index), quant_offset(index) + 2};
  return table;
}();

}  // namespace wavebrook
