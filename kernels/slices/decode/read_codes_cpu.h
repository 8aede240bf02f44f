// Vector code that reads the exp-Golomb codes of one block and dequantises them.
#pragma once

#include <cstdint>

#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::cpu {

// Both calls may read or write this many values past the end of their scratch array.
inline constexpr int kScratchSlack = 160;

// Reads `count` signed values into `scratch`.
void read_codes(BitSpan block, uint32_t count, int32_t* scratch);

// Fills the block's place in the coefficients, its padding too. `bands` is its shape.
void dequantise_block(const int32_t* scratch, const uint8_t* bands, uint32_t count,
                      const Dequantiser* of_band, int32_t* values);

}  // namespace wavebrook::cpu
