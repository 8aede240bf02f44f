// One level of synthesis in one pass over memory: columns from the slices into a shared tile,
// then rows out of it. A stream may pair any two filters, so each phase picks its own at run time.
#pragma once

#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/wavelet/layout.h"
#include "kernels/wavelet/lifting.cuh"

namespace wavebrook::gpu {

template <class Sample>
struct SynthesisLevel {
  struct Plane {
    PlaneView<Sample> target;
    PlaneView<int32_t> low_band;  // Null at level 1, whose low band comes from the slices.
    LevelMap map;
    bool is_aligned;  // Whether sixteen samples can be stored at once.
    int half_range;
    int widening;

    __device__ Sample to_sample(int32_t value) const {
      if constexpr (std::is_same_v<Sample, int32_t>) return value;
      return (std::clamp(value, -half_range, half_range - 1) + half_range) << widening;
    }
  };
  Plane planes[kComponents];
  const int32_t* values;
  Wavelet vertical;
  Wavelet horizontal;
  bool is_horizontal_only;
  int shift;
  int margin;  // Pairs on either side of a tile that only feed the rows' halo.
};

template <class Sample>
struct SynthesisTile {
  using Level = SynthesisLevel<Sample>;
  using Plane = typename Level::Plane;
  static constexpr int kPairsAcross = 64;  // Margins included.
  // Coarser levels cannot fill a GPU, and take as long as one tile does.
  static constexpr int kPairsDown = std::is_same_v<Sample, int32_t> ? 8 : 16;
  static constexpr int kMaxHalo = 8;
  static constexpr int kThreads = 2 * kPairsAcross;
  static constexpr int kRowPairs = 8;

  // Each row holds its low half, then its high half. The padding staggers rows across the banks.
  alignas(16) int32_t rows[2 * kPairsDown][2 * kPairsAcross + 4];

  // This is what LevelMap::index needs of a row, and of those above and below the tile.
  struct alignas(16) BandRow {
    uint32_t first_slice, offset, extent;
    uint32_t in_low_band;
  };
  BandRow band_rows[kPairsDown + 2 * kMaxHalo];

  static constexpr int margin_for(Wavelet horizontal) {
    return round_up(std::max(filter_of(horizontal).halo(Direction::kSynthesis), 1), 4);
  }

  __device__ void look_up_rows(const Plane& plane, int top) {
    if (thread_index() >= kPairsDown + 2 * kMaxHalo) return;
    const int y = std::clamp(top + thread_index() - kMaxHalo, 0, plane.map.size.height - 1);
    const SliceLine line = plane.map.rows[y];
    band_rows[thread_index()] = {static_cast<uint32_t>(line.slice * plane.map.slices_across),
                                 line.offset, line.extent,
                                 static_cast<uint32_t>(y * plane.low_band.stride)};
  }

  // The column of the tile that this thread fills.
  struct Column {
    __device__ Column(const Level& level, const Plane& plane, int left) {
      const int x = std::clamp(left - level.margin + thread_index() % kPairsAcross, 0,
                               plane.map.size.width - 1);
      const SliceLine line = plane.map.columns[x];
      const bool is_high_across = thread_index() >= kPairsAcross;
      starts = plane.map.starts + line.slice;
      extent = line.extent;
      upper_band = is_high_across ? kHighLow : kDcBeforeLevelOne;
      lower_band = is_high_across ? kHighHigh : kLowHigh;
      values = level.values + line.offset;
      low_band =
          is_high_across || plane.low_band.data == nullptr ? nullptr : plane.low_band.data + x;
    }

    __device__ const int32_t* in_band(int band, const BandRow& row) const {
      return values + (__ldg(starts + row.first_slice) + (band * row.extent + row.offset) * extent);
    }
    __device__ int32_t upper(const BandRow& row) const {
      return *(low_band != nullptr ? low_band + row.in_low_band : in_band(upper_band, row));
    }
    __device__ int32_t lower(const BandRow& row) const { return *in_band(lower_band, row); }

    const uint32_t* starts;
    uint32_t extent;
    int upper_band, lower_band;
    const int32_t *values, *low_band;
  };

  __device__ void copy_columns(const Column& column) {
    for (int n = 0; n < kPairsDown; ++n)
      rows[n][thread_index()] = column.upper(band_rows[kMaxHalo + n]);
  }

  template <Wavelet kWavelet>
  __device__ void lift_columns(const Column& column, int top, int height) {
    using ColumnSegment = Segment<kWavelet, Direction::kSynthesis, kPairsDown>;
    static_assert(ColumnSegment::kHalo <= kMaxHalo);
    ColumnSegment segment;
#pragma unroll
    for (int n = 0; n < ColumnSegment::kLength; ++n) {
      const BandRow row = band_rows[kMaxHalo - ColumnSegment::kHalo + n];
      segment.low[n] = column.upper(row);
      segment.high[n] = column.lower(row);
    }
    segment.lift(top, height);
#pragma unroll
    for (int n = 0; n < kPairsDown; ++n) {
      rows[2 * n][thread_index()] = segment.low[ColumnSegment::kHalo + n];
      rows[2 * n + 1][thread_index()] = segment.high[ColumnSegment::kHalo + n];
    }
  }

  template <Wavelet kWavelet>
  __device__ void lift_rows(const Level& level, const Plane& plane, int left, int top) const {
    using RowSegment = Segment<kWavelet, Direction::kSynthesis, kRowPairs>;
    constexpr int kMargin = margin_for(kWavelet);
    constexpr int kSegments = (kPairsAcross - 2 * kMargin) / kRowPairs;
    const int rows_per_pair = level.is_horizontal_only ? 1 : 2;
    for (int task = thread_index(); task < rows_per_pair * kPairsDown * kSegments;
         task += kThreads) {
      const int row = task / kSegments;
      const int column = task % kSegments * kRowPairs;
      const int x = 2 * (left + column);
      const int y = rows_per_pair * top + row;
      if (x >= plane.target.size.width || y >= plane.target.size.height) continue;
      const auto low = load_pack<kRowPairs + 2 * kMargin>(&rows[row][column]);
      const auto high = load_pack<kRowPairs + 2 * kMargin>(&rows[row][kPairsAcross + column]);
      RowSegment segment;
#pragma unroll
      for (int n = 0; n < RowSegment::kLength; ++n) {
        segment.low[n] = low.at[kMargin - RowSegment::kHalo + n];
        segment.high[n] = high.at[kMargin - RowSegment::kHalo + n];
      }
      segment.lift(left + column, plane.map.size.width);
      store_samples(level, plane, &segment.low[RowSegment::kHalo], &segment.high[RowSegment::kHalo],
                    x, y);
    }
  }

 private:
  __device__ __forceinline__ static void store_samples(const Level& level, const Plane& plane,
                                                       const int32_t* low, const int32_t* high,
                                                       int x, int y) {
    Pack<Sample, 2 * kRowPairs> samples;
#pragma unroll
    for (int i = 0; i < 2 * kRowPairs; ++i) {
      const uint32_t value = i % 2 == 0 ? low[i / 2] : high[i / 2];
      samples.at[i] = plane.to_sample(static_cast<int32_t>(value + level.shift) >> level.shift);
    }
    Sample* target = plane.target.row(y) + x;
    const int room = plane.target.size.width - x;
    if (plane.is_aligned && room >= 2 * kRowPairs) return store_pack(target, samples);
#pragma unroll
    for (int i = 0; i < 2 * kRowPairs; ++i) {
      if (i < room) target[i] = samples.at[i];
    }
  }
};

// The grid covers the luma bands with tiles, and has a layer for each component.
template <class Sample>
__global__ void __launch_bounds__(128) synthesise_level(const SynthesisLevel<Sample> level) {
  using Tile = SynthesisTile<Sample>;
  __shared__ Tile tile;
  const auto plane = level.planes[blockIdx.z];
  const int left = static_cast<int>(blockIdx.x) * (Tile::kPairsAcross - 2 * level.margin);
  const int top = static_cast<int>(blockIdx.y) * Tile::kPairsDown;
  if (left >= plane.map.size.width || top >= plane.map.size.height) return follow_previous_kernel();
  tile.look_up_rows(plane, top);
  const typename Tile::Column column(level, plane, left);
  __syncthreads();
  follow_previous_kernel();
  if (level.is_horizontal_only) {
    tile.copy_columns(column);
  } else {
    with_lifting_of(level.vertical, [&](auto wavelet) {
      tile.template lift_columns<decltype(wavelet)::value>(column, top, plane.map.size.height);
    });
  }
  __syncthreads();
  with_lifting_of(level.horizontal, [&](auto wavelet) {
    tile.template lift_rows<decltype(wavelet)::value>(level, plane, left, top);
  });
}

// Without any level the DC band is the picture. A thread for each sample.
template <class Sample>
__global__ void output_dc_band(const SynthesisLevel<Sample> level) {
  follow_previous_kernel();
  const auto plane = level.planes[blockIdx.z];
  const int x = grid_thread_index();
  const int y = static_cast<int>(blockIdx.y);
  if (x >= plane.target.size.width || y >= plane.target.size.height) return;
  plane.target.row(y)[x] = plane.to_sample(level.values[plane.map.index(0, x, y)]);
}

}  // namespace wavebrook::gpu
