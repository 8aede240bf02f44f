// Cuts the tails of High Quality blocks. A block ends with its last nonzero value, but pays a bit
// for each zero before that, so a few small values far down are seldom worth their bytes.
#pragma once

#include "kernels/quantiser/quantiser.h"
#include "kernels/runtime/dispatch.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook {

// What it is worth to code a value: the squared error that this saves, less the price of its bits.
// Magnitudes count 16ths of their band's step.
struct TrimRules {
  static constexpr int kStep = 16;
  static constexpr int kLargest = 8 * kStep;

  constexpr TrimRules(const QuantMatrix& matrix, int index, int price) : bit_price(price) {
    for (int band = 0; band < kMaxBands; ++band) {
      const uint32_t factor = quant_factor(std::min(band_index(index, matrix, band), 64));
      reciprocals[band] = static_cast<int>((4 * kStep << 16) / factor);
    }
    limit = static_cast<int>(
        std::min<uint32_t>(quant_factor(std::min(index, 64)) * kLargest / kStep / 4,
                           INT32_MAX / *std::max_element(reciprocals, reciprocals + kMaxBands)));
  }

  constexpr int worth(int32_t value, int band) const {
    const int magnitude = std::min(
        std::min(value < 0 ? -value : value, limit) * reciprocals[band] >> 16, int{kLargest});
    const int error = std::min(magnitude, 2 * kStep) - 3 * kStep / 2;
    return magnitude < kStep ? -bit_price : magnitude * magnitude - error * error - 4 * bit_price;
  }

  int bit_price;
  int limit = 0;  // Of a value, so that products fit.
  int reciprocals[kMaxBands] = {};
};

// Queues the work: a block keeps the shortest of its starts that are worth most, and at least
// its DC values. The rest become zero.
WB_OPERATION(trim_blocks, void(Stream&, const Coefficients&, const TrimRules&));

}  // namespace wavebrook
