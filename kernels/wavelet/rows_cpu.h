// The vector operations that the cpu transform is built from. Each takes one row.
//
// Working rows (the pointers to Value) must allow access to kRowMargin values before their start
// and past their end.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/wavelet/layout.h"

namespace wavebrook::cpu {

inline constexpr int kRowMargin = 32;

constexpr Half opposite(Half half) { return half == Half::kLow ? Half::kHigh : Half::kLow; }

// A working row, with its even and odd samples apart.
template <class Value>
struct SplitRow {
  Value* low;
  Value* high;
  int pairs;

  Value* half(Half which) const { return which == Half::kLow ? low : high; }
};

// A row of uint8_t, uint16_t or int32_t. Only the first two have a range.
struct SampleRow {
  void* samples;
  int sample_bytes;
  int width;
  int bit_depth;    // Of the samples as stored.
  int coded_depth;  // Of the values that they stand for.
};

// Of one wavelet, in one direction.
template <class Value>
struct RowLifting {
  // All steps along a row.
  void (*across)(SplitRow<Value> row);
  // One step each, where sources[i][n] is the value under tap i for target[n].
  void (*steps[std::size(WaveletFilter().synthesis)])(const Value* const* sources, Value* target,
                                                      int count);
};

// Adjacent rows of a level's bands, all in one row of slices. They go to the slices together,
// because a single row would touch a cache line in each, and fill none.
template <class Value>
struct BandRows {
  static constexpr int kMaxRows = 8;

  void add(SplitRow<Value> low, SplitRow<Value> high) {
    rows[count++] = {low.low, low.high, high.low, high.high};
  }
  const Value* at(int band, int row) const { return rows[row][band - kDcBeforeLevelOne]; }

  int first_band;  // The last is kHighHigh.
  int top = 0, count = 0;
  std::array<const Value*, 4> rows[kMaxRows] = {};
};

template <class Value>
struct AnalysisRows {
  // Centres, scales by 2^shift, lowers and deinterleaves. The last sample repeats to fill the row.
  void (*split)(const SampleRow& from, int shift, int lowering, SplitRow<Value> to);
  RowLifting<Value> lift;
  // Moves rows of bands to the slices that share them.
  void (*scatter)(const BandRows<Value>& rows, const LevelMap& map, int32_t* values);
  // The same, and says whether all values fit.
  bool (*scatter_shorts)(const BandRows<Value>& rows, const LevelMap& map, int16_t* values);
  void (*copy)(const Value* row, int count, int32_t* to);
};

struct SynthesisRows {
  void (*gather)(const int32_t* values, const LevelMap& map, int band, int y, int32_t* row);
  RowLifting<int32_t> lift;
  // Interleaves, rounds the shift away, clips and crops.
  void (*merge)(SplitRow<int32_t> from, int shift, const SampleRow& to);
};

// Whether the finest level's analysis is exact in 16 bits. These filters amplify a sample of up to
// 512 at most 11 times, and their sums take four values at a time.
constexpr bool has_short_analysis(Wavelet wavelet, int bit_depth) {
  return bit_depth <= 10 && !filter_of(wavelet).synthesis[0].has_wide_sum();
}

AnalysisRows<int16_t> short_analysis_rows(Wavelet wavelet);
AnalysisRows<int32_t> analysis_rows(Wavelet wavelet);
SynthesisRows synthesis_rows(Wavelet wavelet);

}  // namespace wavebrook::cpu
