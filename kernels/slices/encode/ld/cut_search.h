// How the cpu and gpu backends find the index and the cuts that packer.h defines.
//
// Each group of a slice is measured at each candidate index. All pairs of cuts then follow from
// sums.
#pragma once

#include "kernels/quantiser/quantiser.h"
#include "kernels/runtime/dispatch.h"
#include "kernels/slices/decode/slice_fields.h"
#include "kernels/slices/encode/ld/cuts.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook::ld {

// The place of a slice among `total` bytes.
struct Slot {
  constexpr Slot(int slice, int slices, uint32_t total)
      : offset(static_cast<uint32_t>(uint64_t{total} * slice / slices)),
        bytes(static_cast<uint32_t>(uint64_t{total} * (slice + 1) / slices) - offset),
        length_bits(ld_length_bits(bytes)) {}

  constexpr uint32_t header_bits() const { return 7 + length_bits; }
  constexpr uint32_t room() const { return 8 * bytes - header_bits(); }

  uint32_t offset;
  uint32_t bytes;
  int length_bits;
};

// A slice's two strings of codes. In the second, Cb and Cr take turns.
inline constexpr int kLuma = 0, kChroma = 1, kStrings = 2;

constexpr int string_of(int component) { return component == 0 ? kLuma : kChroma; }
// Turns the end of a component's values into a position in its string.
constexpr uint32_t end_in_string(int component, uint32_t end) {
  return component == 0 || end == 0 ? end : 2 * (end - 1) + component;
}

// Of some values of a string at one index. See BlockMeasure.
struct Measure {
  uint32_t extra_bits, end;
  uint32_t error;

  constexpr void add(int component, const Measure& part) {
    extra_bits += part.extra_bits;
    end = std::max(end, end_in_string(component, part.end));
    error += part.error;
  }
  constexpr uint32_t bits() const { return extra_bits + end; }
};

// The first index at which bits_at(window) fits `room`. Each window cuts the range to a fifth;
// the first lies around `hint`, which can only change how long this takes.
template <class BitsAt>
WB_SHARED int first_fitting_index(uint32_t room, int hint, BitsAt bits_at) {
  int low = 0;
  int high = kMaxQuantIndex;
  Window window{std::max(hint - 2, 0)};
  while (low < high) {
    const WindowSizes bits = bits_at(window);
    for (int k = 0; k < kWindow; ++k) {
      const int index = window.qp(k);
      if (bits.at[k] <= room) high = std::min(high, index);
      if (bits.at[k] > room) low = std::max(low, index + 1);
    }
    const int step = (high - low) / (kWindow + 1) + 1;
    window = {low + step - 1, step};
  }
  return high;
}

// The error of each group if it is cut off.
struct CutErrors {
  uint32_t at[kStrings][kGroups];
};

struct Cuts {
  static constexpr int64_t kNoneFit = INT64_MAX;

  int64_t error;  // Less that of a slice of zeros.
  int last_group[kStrings];
};

// A slice at one index.
class GroupMeasures {
 public:
  constexpr Measure& of_group(int string, int group) { return measures_[string][group]; }

  // Of the pairs that fit, the last with the least error. Chroma keeps all that luma leaves room
  // for. Call it once, after all groups are measured.
  constexpr Cuts best_cuts(const CutErrors& cut_errors, uint32_t room) {
    accumulate();
    const auto change = [&](int string, int group) {
      return int64_t{measures_[string][group].error} - cut_errors.at[string][group];
    };
    int chroma = kGroups - 1;
    int64_t error = 0;
    for (int group = 0; group <= chroma; ++group) error += change(kChroma, group);
    Cuts best{Cuts::kNoneFit};
    for (int luma = 0; luma < kGroups; ++luma) {
      error += change(kLuma, luma);
      while (chroma >= 0 && up_to(kLuma, luma).bits() + up_to(kChroma, chroma).bits() > room)
        error -= change(kChroma, chroma--);
      if (chroma < 0) break;
      if (error <= best.error) best = {error, {luma, chroma}};
    }
    return best;
  }
  // After that: the bits and the end of a string that is cut after this group.
  constexpr const Measure& up_to(int string, int group) const { return measures_[string][group]; }

 private:
  constexpr void accumulate() {
    for (auto& groups : measures_) {
      for (int group = 1; group < kGroups; ++group) {
        groups[group].extra_bits += groups[group - 1].extra_bits;
        groups[group].end = std::max(groups[group].end, groups[group - 1].end);
      }
    }
  }

  Measure measures_[kStrings][kGroups];
};

constexpr int best_index(int guess, const int64_t (&errors)[kCandidates]) {
  int best = 0;
  for (int i = 1; i < kCandidates; ++i) best = errors[i] < errors[best] ? i : best;
  return std::min(first_candidate(guess) + best, int{kMaxQuantIndex});
}

constexpr int raised(int index) { return std::min(index + kOctave, int{kMaxQuantIndex}); }

}  // namespace wavebrook::ld
