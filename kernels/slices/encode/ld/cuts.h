// Where Low Delay blocks may be cut, and how the errors of a slice are counted.
//
// A slice has a fixed size. A finer quantiser with the tails cut off mostly fills that better than
// a coarser one at which everything fits: in a wide slice, each zero of the finest bands costs a
// bit.
#pragma once

#include "kernels/slices/encode/error_weight.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook::ld {

inline constexpr int kGroups = 32;

// Where a group begins. Groups grow as the bands do, and the first holds all DC values.
constexpr uint32_t group_edge(const Block& block, int group) {
  if (group == 0) return 0;
  const auto share =
      static_cast<uint32_t>(uint64_t{block.count} * group * group / (kGroups * kGroups));
  return round_up(std::max(share, block.dc_count), kBlockAlignment);
}

// The indices that a slice chooses from. Those above its guess serve a picture that was coded
// before.
inline constexpr int kCandidates = 12;
constexpr int first_candidate(int guess) { return std::max(guess - 9, 0); }
// What a slice's index rises by if no cuts fit.
inline constexpr int kOctave = 4;

// Errors count 1024ths of a squared step at the guess. A group's are summed modulo 2^32.
constexpr float weight(int guess, int matrix_entry) {
  return 1024 * error_weight(guess, matrix_entry);
}
inline constexpr float kMaxError = 1 << 19;

}  // namespace wavebrook::ld
