// One thread lifts a short piece of a row or a column in its registers. It recomputes a halo on
// either side, which is cheaper than a barrier between the steps.
#pragma once

#include <cstdint>

#include "kernels/runtime/gpu/vendor.cuh"
#include "kernels/wavelet/filters.h"

namespace wavebrook::gpu {

template <Wavelet kWavelet, Direction kDirection, int kPairs>
struct Segment {
  static constexpr int kHalo = filter_of(kWavelet).halo(kDirection);
  static constexpr int kLength = kPairs + 2 * kHalo;

  // The segment's own pairs start at [kHalo]. Entries outside the line may hold anything.
  int32_t low[kLength];
  int32_t high[kLength];

  // `first` is the position of the segment's own first pair in a line of `line_pairs`.
  template <int kIndex = 0>
  __device__ __forceinline__ void lift(int first, int line_pairs) {
    constexpr LiftingStep kStep = filter_of(kWavelet).step(kDirection, kIndex);
    int32_t(&target)[kLength] = kStep.target == Half::kLow ? low : high;
    int32_t(&other)[kLength] = kStep.target == Half::kLow ? high : low;
    if (first == 0 || first + kPairs + kHalo > line_pairs) repeat_ends(other, first, line_pairs);
      // The compiler drops whichever of these no final value depends on.
#pragma unroll
    for (int n = -kStep.first; n < kLength - kStep.last(); ++n) {
      const uint32_t delta = lift_delta<kIndex>(&other[n + kStep.first]);
      target[n] = static_cast<int32_t>(kStep.sign > 0 ? target[n] + delta : target[n] - delta);
    }
    if constexpr (kIndex + 1 < filter_of(kWavelet).step_count) lift<kIndex + 1>(first, line_pairs);
  }

 private:
  static_assert(kHalo <= kPairs, "only the first segment of a line may reach before it");

  // A choice between the elements themselves would make hipcc keep their array in memory.
  __device__ __forceinline__ static int32_t either(bool is_first, int32_t first, int32_t second) {
    return is_first ? first : second;
  }

  __device__ __forceinline__ static void repeat_ends(int32_t (&values)[kLength], int first,
                                                     int line_pairs) {
#pragma unroll
    for (int n = 0; n < kHalo; ++n) values[n] = either(first == 0, values[kHalo], values[n]);
#pragma unroll
    for (int n = kHalo + 1; n < kLength; ++n) {
      values[n] = either(first + n - kHalo < line_pairs, values[n], values[n - 1]);
    }
  }

  template <int kIndex>
  __device__ __forceinline__ static uint32_t lift_delta(const int32_t* under_taps) {
    constexpr LiftingStep kStep = filter_of(kWavelet).step(kDirection, kIndex);
    using Sum = std::conditional_t<kStep.has_wide_sum(), int64_t, uint32_t>;
    Sum sum = kStep.rounding();
#pragma unroll
    for (int i = 0; i < kStep.count; ++i) sum += static_cast<Sum>(kStep.taps[i]) * under_taps[i];
    return static_cast<std::make_signed_t<Sum>>(sum) >> kStep.shift;
  }
};

}  // namespace wavebrook::gpu
