// How the cpu and gpu backends find the Low Delay slices that packer.h defines.
//
// DC prediction chains each slice to its neighbours, so all else is done beforehand and in
// parallel: a slice's guess, and the size of its other values at the indices from there. What is
// left for the chain is a few DC values a slice. It leaves their residuals among the coefficients,
// where they are then quantised and written like any other value.
#pragma once

#include "kernels/quantiser/dc_prediction.h"
#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/slices/decode/slice_fields.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook {

// The place of a slice among `total` bytes.
struct LdSlot {
  constexpr LdSlot(int slice, int slices, uint32_t total)
      : offset(static_cast<uint32_t>(uint64_t{total} * slice / slices)),
        bytes(static_cast<uint32_t>(uint64_t{total} * (slice + 1) / slices) - offset),
        length_bits(ld_length_bits(bytes)) {}

  constexpr uint32_t room() const { return 8 * bytes - 7 - length_bits; }

  uint32_t offset;
  uint32_t bytes;
  int length_bits;
};

// A BlockMeasure of a whole slice, at one index.
struct LdSize {
  uint32_t extra_bits = 0;
  uint32_t luma_end = 0;
  uint32_t chroma_end = 0;

  constexpr void add(int component, uint32_t extra, uint32_t end) {
    extra_bits += extra;
    if (component == 0) luma_end = std::max(luma_end, end);
    if (component > 0 && end > 0) chroma_end = std::max(chroma_end, 2 * (end - 1) + component);
  }
  constexpr uint32_t bits() const { return extra_bits + luma_end + chroma_end; }
};

struct LdSizes {
  LdSize at[kWindow];

  constexpr void add(int component, const BlockMeasure& block) {
    for (int k = 0; k < kWindow; ++k) at[k].add(component, block.extra_bits.at[k], block.end.at[k]);
  }
};

// The first index at which measure(window) fits `room`. Each window cuts the range to a fifth;
// the first lies around `hint`, which can only change how long this takes.
template <class Measure>
constexpr int first_fitting_index(uint32_t room, int hint, Measure measure) {
  int low = 0;
  int high = kMaxQuantIndex;
  Window window{std::max(hint - 2, 0)};
  while (low < high) {
    const LdSizes sizes = measure(window);
    for (int k = 0; k < kWindow; ++k) {
      const int index = window.qp(k);
      if (sizes.at[k].bits() <= room) high = std::min(high, index);
      if (sizes.at[k].bits() > room) low = std::max(low, index + 1);
    }
    const int step = (high - low) / (kWindow + 1) + 1;
    window = {low + step - 1, step};
  }
  return high;
}

struct LdGuess {
  int index;
  LdSizes without_dc;  // From that index on.
};

// The DC bands as plain planes, beside their places among the coefficients.
struct DcPlanes {
  LevelMap maps[kComponents];
  int32_t* original[kComponents];
  int32_t* decoded[kComponents];
  int32_t* values;
  Size slices;

  static size_t bytes_for(const Coefficients& coefficients) {
    const auto area = [&](int c) { return coefficients.level_map(c, 0).size.area(); };
    return 2 * sizeof(int32_t) * (area(0) + area(1) + area(2));
  }
  static DcPlanes over(const Coefficients& coefficients, int32_t* storage) {
    DcPlanes planes{.values = coefficients.values(), .slices = coefficients.geometry().slices};
    for (int c = 0; c < kComponents; ++c) {
      planes.maps[c] = coefficients.level_map(c, 0);
      planes.original[c] = storage;
      planes.decoded[c] = storage + planes.maps[c].size.area();
      storage += 2 * planes.maps[c].size.area();
    }
    return planes;
  }

  constexpr int32_t predict(const int32_t* plane, int c, int x, int y) const {
    const std::ptrdiff_t width = maps[c].size.width;
    const int32_t* here = plane + y * width + x;
    const std::ptrdiff_t left = x > 0 ? 1 : 0;
    const std::ptrdiff_t up = y > 0 ? width : 0;
    return predict_dc(x, y, here[-left], here[-up], here[-left - up]);
  }
  // Two passes over every position replace the DC values with residuals for the guess.
  constexpr void save(int c, int x, int y) const {
    original[c][y * maps[c].size.width + x] = values[maps[c].index(0, x, y)];
  }
  constexpr void predict_from_originals(int c, int x, int y) const {
    values[maps[c].index(0, x, y)] -= predict(original[c], c, x, y);
  }

  // Stores a block's true residuals and decoded values under a band index, and adds their size.
  constexpr void code_block(int slice, int c, Dequantiser dequantise, LdSize& size) const {
    const Area area = maps[c].share_of(slice, slices);
    const double reciprocal = 4.0 / dequantise.factor;
    int32_t* residuals = values + maps[c].starts[slice];
    uint32_t count = 0;
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left; x < area.right; ++x) {
        const int position = y * maps[c].size.width + x;
        const int32_t prediction = predict(decoded[c], c, x, y);
        const int32_t residual = residuals[count++] = original[c][position] - prediction;
        const auto magnitude =
            static_cast<int32_t>(((residual < 0 ? -residual : residual) + 0.125) * reciprocal);
        decoded[c][position] = prediction + dequantise(residual < 0 ? -magnitude : magnitude);
        if (magnitude > 0) size.add(c, 2 * ceil_log2(magnitude + 2) - 1, count);
      }
    }
  }
};

// One link of the chain. The slices to the left and above must be done. Returns the slice's index.
constexpr int settle_slice(const DcPlanes& dc, int slice, const LdGuess& guess, uint32_t room,
                           const Dequantiser* dequantisers, int dc_matrix_entry) {
  for (int index = guess.index;; ++index) {
    LdSize size = guess.without_dc.at[std::min(index - guess.index, kWindow - 1)];
    const Dequantiser dequantise = dequantisers[std::max(index - dc_matrix_entry, 0)];
    for (int c = 0; c < kComponents; ++c) dc.code_block(slice, c, dequantise, size);
    if (size.bits() <= room || index == kMaxQuantIndex) return index;
  }
}

}  // namespace wavebrook
