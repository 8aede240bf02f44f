// One level of analysis in one pass over memory: rows into a shared tile, then columns out of it
// and straight to their slices.
#pragma once

#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/wavelet/layout.h"
#include "kernels/wavelet/lifting.cuh"

namespace wavebrook::gpu {

template <class Sample, class Coefficient>
struct AnalysisLevel {
  struct Plane {
    PlaneView<Sample> source;
    PlaneView<Coefficient> low_band;  // Null at level 1, whose low band goes to the slices.
    LevelMap map;
    bool is_aligned;  // Whether each group of four samples can be loaded at once.
  };
  Plane planes[kComponents];
  Coefficient* values;
  int scale;  // A sample enters as sample * scale + offset.
  int offset;
  int max_sample;
};

template <Wavelet kWavelet, class Sample, class Coefficient>
struct AnalysisTile {
  using Level = AnalysisLevel<Sample, Coefficient>;
  static constexpr int kPairsAcross = 64;
  // Coarser levels cannot fill a GPU, and take as long as one tile does.
  static constexpr int kLeastDown = filter_of(kWavelet).halo(Direction::kAnalysis) > 4 ? 16 : 8;
  static constexpr int kPairsDown = std::is_same_v<Sample, Coefficient> ? kLeastDown : 32;
  static constexpr int kThreads = 256;
  static constexpr int kRowPairs = 8;
  static constexpr int kColumnPairs = kPairsDown * 2 * kPairsAcross / kThreads;
  using RowSegment = Segment<kWavelet, Direction::kAnalysis, kRowPairs>;
  using ColumnSegment = Segment<kWavelet, Direction::kAnalysis, kColumnPairs>;
  static constexpr int kHalo = RowSegment::kHalo;
  static constexpr int kRows = 2 * (kPairsDown + 2 * kHalo);

  // Each row holds its low half, then its high half.
  alignas(16) Coefficient rows[kRows][2 * kPairsAcross];

  __device__ void lift_rows(const Level& level, const typename Level::Plane& plane, int left,
                            int top) {
    constexpr int kSegments = kPairsAcross / kRowPairs;
    for (int task = thread_index(); task < kRows * kSegments; task += kThreads) {
      const int row = task / kSegments;
      const int column = task % kSegments * kRowPairs;
      if (left + column >= plane.map.size.width) continue;
      const int y = std::clamp(2 * (top - kHalo) + row, 0, plane.source.size.height - 1);
      RowSegment segment = load_segment(level, plane, left + column, y);
      segment.lift(left + column, plane.map.size.width);
      store_half(segment.low, &rows[row][column]);
      store_half(segment.high, &rows[row][kPairsAcross + column]);
    }
  }

  __device__ void lift_columns(const Level& level, const typename Level::Plane& plane, int left,
                               int top) const {
    const int column = thread_index() % (2 * kPairsAcross);
    const int first = thread_index() / (2 * kPairsAcross) * kColumnPairs;
    const int x = left + column % kPairsAcross;
    if (x >= plane.map.size.width || top + first >= plane.map.size.height) return;
    ColumnSegment segment;
#pragma unroll
    for (int n = 0; n < ColumnSegment::kLength; ++n) {
      segment.low[n] = rows[2 * (first + n)][column];
      segment.high[n] = rows[2 * (first + n) + 1][column];
    }
    segment.lift(top + first, plane.map.size.height);
    store_bands(level, plane, segment, x, top + first, column >= kPairsAcross);
  }

 private:
  __device__ static RowSegment load_segment(const Level& level, const typename Level::Plane& plane,
                                            int first, int y) {
    constexpr int kLead = round_up(2 * kHalo, 4);
    constexpr int kCount = 2 * (kRowPairs + kLead);
    const Sample* row = plane.source.row(y);
    const int width = plane.source.size.width;
    const int start = 2 * first - kLead;
    int32_t samples[kCount];
    if (plane.is_aligned && width % 4 == 0 && 2 * plane.map.size.width == width) {
      // Nothing is padded, so a group outside the row need only be readable.
#pragma unroll
      for (int i = 0; i < kCount; i += 4) {
        const Pack<Sample, 4> group = load_pack<4>(row + std::clamp(start + i, 0, width - 4));
#pragma unroll
        for (int j = 0; j < 4; ++j) samples[i + j] = group.at[j];
      }
    } else {
#pragma unroll
      for (int i = 0; i < kCount; ++i) samples[i] = row[std::clamp(start + i, 0, width - 1)];
    }
    const auto centre = [&](int32_t sample) {
      if constexpr (std::is_same_v<Sample, uint16_t>) sample = std::min(sample, level.max_sample);
      return sample * level.scale + level.offset;
    };
    RowSegment segment;
#pragma unroll
    for (int n = 0; n < RowSegment::kLength; ++n) {
      segment.low[n] = centre(samples[kLead + 2 * (n - kHalo)]);
      segment.high[n] = centre(samples[kLead + 2 * (n - kHalo) + 1]);
    }
    return segment;
  }

  __device__ static void store_half(const int32_t* half, Coefficient* target) {
    Pack<Coefficient, kRowPairs> pack;
#pragma unroll
    for (int n = 0; n < kRowPairs; ++n) pack.at[n] = half[kHalo + n];
    store_pack(target, pack);
  }

  __device__ static void store_bands(const Level& level, const typename Level::Plane& plane,
                                     const ColumnSegment& segment, int x, int first,
                                     bool is_high_across) {
    const LevelMap map = plane.map;
    const SliceLine column = map.columns[x];
    const int upper_band = is_high_across ? kHighLow : kDcBeforeLevelOne;
    const int lower_band = is_high_across ? kHighHigh : kLowHigh;
    const bool feeds_next_level = !is_high_across && plane.low_band.data != nullptr;
    // All look-ups come before any store, which the compiler would otherwise wait for.
    uint32_t upper[kColumnPairs];
    uint32_t lower[kColumnPairs];
#pragma unroll
    for (int n = 0; n < kColumnPairs; ++n) {
      const SliceLine row = map.rows[std::min(first + n, map.size.height - 1)];
      upper[n] = feeds_next_level ? (first + n) * static_cast<int>(plane.low_band.stride) + x
                                  : map.index(upper_band, column, row);
      lower[n] = map.index(lower_band, column, row);
    }
    Coefficient* upper_values = feeds_next_level ? plane.low_band.data : level.values;
#pragma unroll
    for (int n = 0; n < kColumnPairs; ++n) {
      if (first + n >= map.size.height) continue;
      upper_values[upper[n]] = segment.low[kHalo + n];
      level.values[lower[n]] = segment.high[kHalo + n];
    }
  }
};

// The grid covers the luma bands with tiles, and has a layer for each component.
template <Wavelet kWavelet, class Sample, class Coefficient>
__global__ void __launch_bounds__(256)
    analyse_level(const AnalysisLevel<Sample, Coefficient> level) {
  follow_previous_kernel();
  using Tile = AnalysisTile<kWavelet, Sample, Coefficient>;
  __shared__ Tile tile;
  const auto plane = level.planes[blockIdx.z];
  const int left = static_cast<int>(blockIdx.x) * Tile::kPairsAcross;
  const int top = static_cast<int>(blockIdx.y) * Tile::kPairsDown;
  if (left >= plane.map.size.width || top >= plane.map.size.height) return;
  tile.lift_rows(level, plane, left, top);
  __syncthreads();
  tile.lift_columns(level, plane, left, top);
}

}  // namespace wavebrook::gpu
