// A thread block measures the groups of one Low Delay slice.
#pragma once

#include "kernels/slices/encode/codes/codes.cuh"
#include "kernels/slices/encode/ld/cut_search.h"

namespace wavebrook::gpu {

// Groups grow, so a warp that takes one from each end has as much work as any other.
inline constexpr int kSliceThreads = ld::kGroups / 2 * kWarp;

template <class Visit>
__device__ void for_each_own_group(Visit visit) {
#pragma unroll 1
  for (int turn = 0; turn < 2; ++turn)
    visit(turn == 0 ? warp_index() : ld::kGroups - 1 - warp_index());
}

// It lives in shared memory. The whole thread block takes part in each call.
template <class Source, int kIndices>
struct GroupMeter {
  using Real = typename Source::Real;

  // Measures kIndices indices from `first_index` on.
  __device__ void measure(const Source& source, const Block* blocks, const QuantMatrix& matrix,
                          const Dequantiser* dequantisers, int guess, int first_index,
                          ld::GroupMeasures* measures) {
    __syncthreads();
    if (const int band = thread_index() / kIndices; band < kMaxBands) {
      const int k = thread_index() % kIndices;
      const int index = std::min(first_index + k, int{kMaxQuantIndex});
      reciprocals[band].at[k] = source.reciprocals_at(index)[band];
      dequantise[band][k] = dequantisers[band_index(index, matrix, band)];
      if (k == 0) weights[band] = ld::weight(guess, matrix[band]);
    }
    __syncthreads();
    for_each_own_group([&](int group) {
      store(measure_in_lane(source, blocks, 0, group, {}), ld::kLuma, group, measures);
      const Sums cb = measure_in_lane(source, blocks, 1, group, {});
      store(measure_in_lane(source, blocks, 2, group, cb), ld::kChroma, group, measures);
    });
    __syncthreads();
  }

  Pack<Real, kIndices> reciprocals[kMaxBands];
  alignas(16) Dequantiser dequantise[kMaxBands][kIndices];
  float weights[kMaxBands];
  ld::CutErrors cut_errors;

 private:
  static constexpr int kPerLane = 4;

  struct Sums {
    ld::Measure at[kIndices];
    uint32_t cut_error;
  };

  __device__ Sums measure_in_lane(const Source& source, const Block* blocks, int component,
                                  int group, Sums sums) const {
    const Block block = blocks[component];
    const uint32_t end = ld::group_edge(block, group + 1);
    for (uint32_t i = ld::group_edge(block, group) + lane_index() * kPerLane; i < end;
         i += kWarp * kPerLane) {
      const auto values = load_pack<kPerLane>(source.values + block.start + i);
      const Bands<kPerLane> bands(source.bands + block.shape + i);
#pragma unroll
      for (int j = 0; j < kPerLane; ++j)
        add(values.at[j], bands[j], ld::end_in_string(component, i + j + 1), sums);
    }
    return sums;
  }

  __device__ void add(int32_t value, int band, uint32_t end, Sums& sums) const {
    const int32_t magnitude = value < 0 ? -value : value;
    const uint32_t cut_error = weighted_square(magnitude, weights[band], ld::kMaxError);
    sums.cut_error += cut_error;
#pragma unroll
    for (int k = 0; k < kIndices; ++k) {
      const Quotient<Real> quotient(magnitude, reciprocals[band].at[k]);
      const auto [factor, bias] = dequantise[band][k];
      const auto decoded = static_cast<int32_t>(((quotient.successor() - 1) * factor + bias) >> 2);
      const uint32_t error = weighted_square(magnitude - decoded, weights[band], ld::kMaxError);
      const bool is_zero = quotient.exponent() == 0;
      sums.at[k].extra_bits += is_zero ? 0 : 2 * quotient.exponent() + 1;
      sums.at[k].end = is_zero ? sums.at[k].end : std::max(sums.at[k].end, end);
      sums.at[k].error += is_zero ? cut_error : error;
    }
  }

  __device__ void store(const Sums& sums, int string, int group, ld::GroupMeasures* measures) {
    const uint32_t cut_error = warp_sum(sums.cut_error);
    if (lane_index() == 0) cut_errors.at[string][group] = cut_error;
#pragma unroll
    for (int k = 0; k < kIndices; ++k) {
      const ld::Measure measure{warp_sum(sums.at[k].extra_bits), warp_max(sums.at[k].end),
                                warp_sum(sums.at[k].error)};
      if (lane_index() == 0) measures[k].of_group(string, group) = measure;
    }
  }
};

}  // namespace wavebrook::gpu
