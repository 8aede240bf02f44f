// How the cpu and gpu backends find the High Quality picture that packer.h defines.
//
// The survey, corrected by its error on the picture before, guesses where the picture starts to
// fit. One pass then trims every block and measures it at a window of QPs around the guess. That
// nearly always shows a QP that fits beside one that does not; otherwise the window moves.
// The rare slice that is over its cap is measured on, window by window, until its floor is found.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/slices/encode/hq/slice_survey.h"

namespace wavebrook {

struct WindowShifts {
  constexpr explicit WindowShifts(const WindowSizes& longest) {
    for (int k = 0; k < kWindow; ++k) at[k] = scaler_shift(longest.at[k]);
  }

  int at[kWindow] = {};
};

constexpr uint32_t length_byte(const SliceRules& rules, uint32_t block_bytes, int component,
                               int shift) {
  const uint32_t length = std::max((block_bytes + (1U << shift) - 1) >> shift, 1U);
  return length + (component > 0 && rules.avoided_lengths.contains(length) ? 1 : 0);
}

struct SliceSizes {
  BlockMeasure blocks[kComponents];

  constexpr uint32_t bytes(const SliceRules& rules, int k, int shift) const {
    uint32_t lengths = 0;
    for (int c = 0; c < kComponents; ++c)
      lengths += length_byte(rules, blocks[c].bytes(k), c, shift);
    return rules.prefix_bytes + 1 + kComponents + (lengths << shift);
  }

  constexpr bool keeps_cap(const SliceRules& rules, int k) const {
    return blocks[0].bytes(k) + blocks[1].bytes(k) + blocks[2].bytes(k) <= rules.max_block_bytes;
  }

  // `coarser` is the same slice in a window that lies `distance` QPs further on. If its floor is in
  // there, every QP before the floor takes the floor's sizes, and this gives its position.
  constexpr int raise_to_floor(const SliceRules& rules, const SliceSizes& coarser, int distance) {
    for (int floor = 0; floor < kWindow; ++floor) {
      if (!coarser.keeps_cap(rules, floor)) continue;
      for (int c = 0; c < kComponents; ++c) {
        for (int k = 0; k < std::min(distance + floor, int{kWindow}); ++k) {
          blocks[c].extra_bits.at[k] = coarser.blocks[c].extra_bits.at[floor];
          blocks[c].end.at[k] = coarser.blocks[c].end.at[floor];
        }
      }
      return floor;
    }
    return kWindow;
  }
};

// The size of the whole picture at each QP of a window.
struct PictureSizes {
  WindowSizes own;          // Under the QP's own scaler.
  WindowSizes under_finer;  // Under that of the QP before it.

  constexpr void add(const SliceRules& rules, const SliceSizes& slice, const WindowShifts& shifts,
                     int qp_count = kWindow) {
    for (int k = 0; k < qp_count; ++k) {
      const int shift = shifts.at[k];
      const int finer_shift = shifts.at[std::max(k - 1, 0)];
      const uint32_t bytes = slice.bytes(rules, k, shift);
      own.at[k] += bytes;
      under_finer.at[k] += finer_shift == shift ? bytes : slice.bytes(rules, k, finer_shift);
    }
  }
};

struct Verdict {
  enum class Kind { kSettled, kMoveWindow, kDoesNotFit };

  Kind kind;
  int first_qp;  // Of the window that was measured, or of the next one to measure.
  int coarse;    // Positions in the window; equal if no slice may move.
  int fine;
  int shift;
  uint32_t spare_bytes;  // With all slices at the coarse QP.
  int crossing;          // As the survey's, but measured.
};

// Of a window whose first `QPs` were measured. The next is to be measured whole.
constexpr Verdict judge(const SliceRules& rules, int first_qp, const PictureSizes& sizes,
                        const WindowShifts& shifts, uint32_t max_bytes, int qp_count = kWindow) {
  int k = 0;
  while (k < qp_count && sizes.own.at[k] > max_bytes) ++k;
  if (k == qp_count) {
    if (first_qp + qp_count >= rules.qps.count) return {Verdict::Kind::kDoesNotFit};
    return {Verdict::Kind::kMoveWindow, first_qp + qp_count - 1};
  }
  if (k == 0 && first_qp > 0) {
    return {Verdict::Kind::kMoveWindow, std::max(first_qp - (kWindow - 1), 0)};
  }
  const int fine = k > 0 && sizes.under_finer.at[k] <= max_bytes ? k - 1 : k;
  const uint32_t bytes = fine < k ? sizes.under_finer.at[k] : sizes.own.at[k];
  const uint32_t spare = max_bytes - bytes;
  const auto drop = static_cast<float>(sizes.own.at[fine] - bytes);
  const int moved = fine < k ? static_cast<int>(kQpParts * static_cast<float>(spare) / drop) : 0;
  return {Verdict::Kind::kSettled,          first_qp, k, fine, shifts.at[fine], spare,
          kQpParts * (first_qp + k) - moved};
}

// How far a picture's crossing lies from its survey's. It changes only how long a search takes.
class SurveyError {
 public:
  int expected(Trimming trimming) const { return errors_[static_cast<int>(trimming)]; }
  void learn(Trimming trimming, int surveyed, const Verdict& settled) {
    errors_[static_cast<int>(trimming)] = settled.crossing - surveyed;
  }

 private:
  int errors_[2] = {0, -kQpParts};
};

}  // namespace wavebrook
