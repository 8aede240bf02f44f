// How the cpu and gpu backends find the High Quality picture that packer.h defines.
//
// A survey of a few slices at every fourth QP guesses where the picture starts to fit. One pass
// then measures every block at a window of QPs around the guess. That nearly always shows a QP
// that fits beside one that does not; otherwise the window moves and the pass is repeated.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/slices/encode/packer.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook {

// log2 of the size scaler.
constexpr int scaler_shift(uint32_t longest_block_bytes) {
  int shift = 0;
  while (longest_block_bytes > 255U << shift) ++shift;
  return shift;
}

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

// The bytes of a slice's three blocks, before any fill.
struct SliceSizes {
  WindowSizes blocks[kComponents];

  constexpr uint32_t bytes(const SliceRules& rules, int k, int shift) const {
    uint32_t lengths = 0;
    for (int c = 0; c < kComponents; ++c) lengths += length_byte(rules, blocks[c].at[k], c, shift);
    return rules.prefix_bytes + 1 + kComponents + (lengths << shift);
  }
};

struct Survey {
  static constexpr int kMaxSlices = 256;
  static constexpr int kStep = 4;
  static constexpr int kWindows = 8;
  static_assert((kWindows * kWindow - 1) * kStep >= QpTable::kCapacity);

  // Over the blocks of the sampled slices.
  WindowSizes total[kWindows];
  WindowSizes longest[kWindows];

  static constexpr Window window(int number) { return {number * kWindow * kStep, kStep}; }
  static constexpr int samples(int slices) { return slices < kMaxSlices ? slices : kMaxSlices; }
  // One slice from each of equal runs, at a scattered place, so that no column is favoured.
  static constexpr int slice_of(int sample, int slices) {
    const int begin = slice_edge(slices, sample, samples(slices));
    const int run = slice_edge(slices, sample + 1, samples(slices)) - begin;
    return begin + static_cast<int>((sample * 0x9E3779B9U >> 16) * run >> 16);
  }

  // The size of the picture at QP `point` * kStep.
  constexpr float estimate(int point, int slices) const {
    const int scaler = 1 << scaler_shift(longest[point / kWindow].at[point % kWindow]);
    const float overhead = 1 + kComponents * (1 + static_cast<float>(scaler - 1) / 2);
    const uint64_t sampled = total[point / kWindow].at[point % kWindow];
    const float mean = static_cast<float>(sampled) / static_cast<float>(samples(slices));
    return (mean + overhead) * static_cast<float>(slices);
  }

  // The fractional QP at which the picture would just fit, given the first point that does.
  // Rounding here can change how long the search takes, but never its result.
  constexpr float crossing(int fitting_point, int slices, uint32_t max_bytes) const {
    if (fitting_point == 0) return 0;
    const float above = estimate(fitting_point - 1, slices);
    const float drop = std::max(above - estimate(fitting_point, slices), 1.0F);
    const float fraction = std::min((above - static_cast<float>(max_bytes)) / drop, 1.0F);
    return (static_cast<float>(fitting_point - 1) + fraction) * kStep;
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
  return {Verdict::Kind::kSettled, first_qp, k, fine, shifts.at[fine], max_bytes - bytes};
}

struct alignas(8) SlicePlace {
  uint32_t offset;
  int k;  // The slice's position in the window.
};

}  // namespace wavebrook
