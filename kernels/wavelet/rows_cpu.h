// The vector operations that the cpu transform is built from. Each takes one row.
//
// Working rows (the int32_t pointers that are not called samples or values) must allow access to
// kRowMargin values before their start and past their end.
#pragma once

#include <cstdint>

#include "kernels/wavelet/layout.h"

namespace wavebrook::cpu {

inline constexpr int kRowMargin = 16;

// A working row, with its even and odd samples apart.
struct SplitRow {
  int32_t* low;
  int32_t* high;
  int pairs;

  int32_t* half(Half which) const { return which == Half::kLow ? low : high; }
};

// A row of uint8_t, uint16_t or int32_t. Only the first two have a range.
struct SampleRow {
  void* samples;
  int sample_bytes;
  int width;
  int bit_depth;    // Of the samples as stored.
  int coded_depth;  // Of the values that they stand for.
};

// Centres, scales by 2^shift and deinterleaves. The last sample repeats to fill the row.
void split_row(const SampleRow& from, int shift, SplitRow to);
// The inverse: interleaves, rounds the shift away, clips and crops.
void merge_row(SplitRow from, int shift, const SampleRow& to);

// One lifting step, where sources[i][n] is the value under tap i for target[n].
void lift_row(Wavelet wavelet, Direction direction, int step, const int32_t* const* sources,
              int32_t* target, int count);

// Moves row y of a band between a working row and the slices that share it.
void scatter_row(const int32_t* row, const LevelMap& map, int band, int y, int32_t* values);
void gather_row(const int32_t* values, const LevelMap& map, int band, int y, int32_t* row);

}  // namespace wavebrook::cpu
