// Where a High Quality block is cut. It pays a bit for each zero before its last nonzero value, so
// a few small values far down are seldom worth their bytes.
//
// A block keeps the groups that hold DC values. Of the others, it keeps the shortest run whose
// worth is greatest. Worth is the squared error that coding saves, less the bits that it takes, all
// in bits.
#pragma once

#include "kernels/slices/encode/error_weight.h"
#include "kernels/slices/encode/packer.h"

namespace wavebrook::trimming {

inline constexpr int kGroup = 8;  // Values.
inline constexpr int kBitsPerSquaredStep = 9;
// Beyond the bit of a zero: three bits, and one for the error that remains.
inline constexpr int kCodeBits = 4;
inline constexpr int kMaxSaved = 255;

// See SlopeRule. From one index to the next, a weight falls by about 19 in 64.
constexpr float weight(int slope, int matrix_entry) {
  const int scale = kBitsPerSquaredStep * (64 * kQpParts - 19 * (slope % kQpParts));
  return static_cast<float>(scale) / (64 * kQpParts) * error_weight(slope / kQpParts, matrix_entry);
}

// Over a zero in its place.
constexpr int worth_of_value(int32_t value, float weight) {
  const auto saved = static_cast<int>(weighted_square(value, weight, kMaxSaved));
  return saved < kBitsPerSquaredStep ? 0 : saved - kCodeBits;
}

// Takes the sum over its values. One that may have saturated outweighs any run of zeros.
constexpr int worth_of_group(int sum) {
  constexpr int kPriceless = 1 << 14;
  return sum >= kMaxSaved - kCodeBits ? kPriceless : sum - kGroup;
}

constexpr uint32_t min_kept(const Block& block) { return round_up(block.dc_count, kGroup); }

}  // namespace wavebrook::trimming
