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
  static constexpr int kMinDown = filter_of(kWavelet).halo(Direction::kAnalysis) > 4 ? 16 : 8;
  static constexpr int kPairsDown = std::is_same_v<Sample, Coefficient> ? kMinDown : 32;
  static constexpr int kThreads = 256;
  static constexpr int kRowPairs = 8;
  static constexpr int kColumnPairs = kPairsDown * 2 * kPairsAcross / kThreads;
  using RowSegment = Segment<kWavelet, Direction::kAnalysis, kRowPairs>;
  using ColumnSegment = Segment<kWavelet, Direction::kAnalysis, kColumnPairs>;
  static constexpr int kHalo = RowSegment::kHalo;
  static constexpr int kRows = 2 * (kPairsDown + 2 * kHalo);

  // What LevelMap::index needs of a row, looked up once for the tile.
  struct alignas(16) BandRow {
    uint32_t first_slice, offset, extent;
    uint32_t in_low_band;
  };
  struct Column {
    int x;
    SliceLine line;
    bool is_high;
  };

  BandRow band_rows[kPairsDown];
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

  __device__ void look_up_rows(const typename Level::Plane& plane, int top) {
    if (thread_index() >= kPairsDown) return;
    const int y = std::min(top + thread_index(), plane.map.size.height - 1);
    const SliceLine line = plane.map.rows[y];
    band_rows[thread_index()] = {static_cast<uint32_t>(line.slice * plane.map.slices_across),
                                 line.offset, line.extent,
                                 static_cast<uint32_t>(y * plane.low_band.stride)};
  }

  __device__ void lift_columns(const Level& level, const typename Level::Plane& plane, int left,
                               int top) const {
    const int column = thread_index() % (2 * kPairsAcross);
    const int first = thread_index() / (2 * kPairsAcross) * kColumnPairs;
    const int x = left + column % kPairsAcross;
    if (x >= plane.map.size.width || top + first >= plane.map.size.height) return;
    const Column own{x, plane.map.columns[x], column >= kPairsAcross};
    ColumnSegment segment;
#pragma unroll
    for (int n = 0; n < ColumnSegment::kLength; ++n) {
      segment.low[n] = rows[2 * (first + n)][column];
      segment.high[n] = rows[2 * (first + n) + 1][column];
    }
    segment.lift(top + first, plane.map.size.height);
    store_bands(level, plane, segment, own, first, top);
  }

 private:
  __device__ static int32_t centred(const Level& level, int32_t sample) {
    if constexpr (std::is_same_v<Sample, uint16_t>) sample = std::min(sample, level.max_sample);
    return sample * level.scale + level.offset;
  }

  __device__ static void load_four(const Level& level, const Sample* aligned, int32_t* samples) {
    const Pack<Sample, 4> four = load_pack<4>(aligned);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if constexpr (sizeof(Sample) == 1) {  // One instruction picks the byte and centres it.
        samples[i] = static_cast<int32_t>(dot_of_bytes(*reinterpret_cast<const uint32_t*>(aligned),
                                                       level.scale << 8 * i, level.offset));
      } else {
        samples[i] = centred(level, four.at[i]);
      }
    }
  }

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
        const uint32_t x = std::min<uint32_t>(start + i, width - 4);
        load_four(level, row + x, samples + i);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kCount; ++i)
        samples[i] = centred(level, row[std::clamp(start + i, 0, width - 1)]);
    }
    RowSegment segment;
#pragma unroll
    for (int n = 0; n < RowSegment::kLength; ++n) {
      segment.low[n] = samples[kLead + 2 * (n - kHalo)];
      segment.high[n] = samples[kLead + 2 * (n - kHalo) + 1];
    }
    return segment;
  }

  __device__ static void store_half(const int32_t* half, Coefficient* target) {
    Pack<Coefficient, kRowPairs> pack;
#pragma unroll
    for (int n = 0; n < kRowPairs; ++n) pack.at[n] = half[kHalo + n];
    store_pack(target, pack);
  }

  __device__ void store_bands(const Level& level, const typename Level::Plane& plane,
                              const ColumnSegment& segment, const Column& column, int first,
                              int top) const {
    const int upper_band = column.is_high ? kHighLow : kDcBeforeLevelOne;
    const int lower_band = column.is_high ? kHighHigh : kLowHigh;
    const bool feeds_next_level = !column.is_high && plane.low_band.data != nullptr;
    const uint32_t* starts = plane.map.starts + column.line.slice;
#pragma unroll
    for (int n = 0; n < kColumnPairs; ++n) {
      const BandRow row = band_rows[first + n];
      const uint32_t in_band_zero =
          __ldg(starts + row.first_slice) + row.offset * column.line.extent + column.line.offset;
      const uint32_t band_size = row.extent * column.line.extent;
      if (top + first + n >= plane.map.size.height) continue;
      if (feeds_next_level) {
        plane.low_band.data[row.in_low_band + column.x] = segment.low[kHalo + n];
      } else {
        level.values[in_band_zero + upper_band * band_size] = segment.low[kHalo + n];
      }
      level.values[in_band_zero + lower_band * band_size] = segment.high[kHalo + n];
    }
  }
};

// The grid covers the luma bands with tiles, and has a layer for each component.
template <Wavelet kWavelet, class Sample, class Coefficient>
__global__ void WB_LAUNCH_BOUNDS(256, 4)
    analyse_level(const AnalysisLevel<Sample, Coefficient> level) {
  using Tile = AnalysisTile<kWavelet, Sample, Coefficient>;
  __shared__ Tile tile;
  const auto plane = level.planes[blockIdx.z];
  const int left = static_cast<int>(blockIdx.x) * Tile::kPairsAcross;
  const int top = static_cast<int>(blockIdx.y) * Tile::kPairsDown;
  if (left >= plane.map.size.width || top >= plane.map.size.height) return follow_previous_kernel();
  tile.look_up_rows(plane, top);
  follow_previous_kernel();
  tile.lift_rows(level, plane, left, top);
  __syncthreads();
  tile.lift_columns(level, plane, left, top);
}

}  // namespace wavebrook::gpu
