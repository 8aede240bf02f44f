// The arithmetic of slices as the standard gives it, for the reference backend alone.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "kernels/quantiser/quantiser.h"
#include "kernels/slices/bit_string.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook::reference {

inline int32_t quantise(int64_t coefficient, int index) {
  const auto magnitude = static_cast<int32_t>(4 * std::abs(coefficient) / quant_factor(index));
  return coefficient < 0 ? -magnitude : magnitude;
}

inline int32_t dequantise(int32_t value, int index) {
  if (value == 0) return 0;
  const auto magnitude = static_cast<uint32_t>(std::abs(int64_t{value}));
  const auto result =
      static_cast<int32_t>((magnitude * quant_factor(index) + quant_offset(index) + 2) >> 2);
  return value < 0 ? -result : result;
}

inline std::vector<int32_t> quantise_block(const Coefficients& coefficients, const Block& block,
                                           int slice_index, const QuantMatrix& matrix) {
  std::vector<int32_t> values(block.count);
  for (uint32_t i = 0; i < block.count; ++i) {
    const int band = coefficients.tables().bands[block.shape + i];
    values[i] =
        quantise(coefficients.values()[block.start + i], band_index(slice_index, matrix, band));
  }
  return values;
}

// A decoder reads zeros from wherever a block ends.
inline std::vector<int32_t> without_trailing_zeros(std::vector<int32_t> values) {
  while (!values.empty() && values.back() == 0) values.pop_back();
  return values;
}

inline int64_t coded_bits(const std::vector<int32_t>& values) {
  int64_t bits = 0;
  for (const int32_t value : values) bits += BitWriter::sint_bits(value);
  return bits;
}

// The Low Delay prediction of the DC value at (x, y); at(x, y) gives those already decoded.
template <class At>
int32_t predict_dc(int x, int y, At at) {
  if (x == 0) return y == 0 ? 0 : at(0, y - 1);
  if (y == 0) return at(x - 1, 0);
  const int64_t sum = int64_t{at(x - 1, y)} + at(x, y - 1) + at(x - 1, y - 1) + 1;
  return static_cast<int32_t>((sum < 0 ? sum - 2 : sum) / 3);  // Rounds towards minus infinity.
}

}  // namespace wavebrook::reference
