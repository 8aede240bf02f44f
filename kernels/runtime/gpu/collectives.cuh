// Reductions and scans across a warp or a thread block. Every thread of the group must take part.
#pragma once

#include <cstdint>

#include "kernels/runtime/gpu/vendor.cuh"

namespace wavebrook::gpu {

inline constexpr int kWarp = 32;

__device__ inline int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane_index() { return thread_index() % kWarp; }
__device__ inline int warp_index() { return thread_index() / kWarp; }
// These two count along x through the whole grid.
__device__ inline int grid_thread_index() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}
__device__ inline int grid_warp_index() {
  return static_cast<int>(blockIdx.x * (blockDim.x / kWarp)) + warp_index();
}

// Neighbouring values, moved by one instruction.
template <class T, int kCount>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Pack {
  T at[kCount];
};

template <int kCount, class T>
__device__ Pack<T, kCount> load_pack(const T* aligned) {
  return *reinterpret_cast<const Pack<T, kCount>*>(aligned);
}

template <int kCount, class T>
__device__ void store_pack(T* aligned, const Pack<T, kCount>& pack) {
  *reinterpret_cast<Pack<T, kCount>*>(aligned) = pack;
}

// A team is kLanes neighbouring lanes. All teams of a warp take part together.
template <int kLanes>
__device__ int lane_in_team() {
  return thread_index() % kLanes;
}

template <int kLanes>
__device__ uint32_t team_sum(uint32_t value) {
  for (int mask = 1; mask < kLanes; mask *= 2) value += shuffle_xor(value, mask);
  return value;
}

template <int kLanes>
__device__ uint32_t team_max(uint32_t value) {
  for (int mask = 1; mask < kLanes; mask *= 2) value = std::max(value, shuffle_xor(value, mask));
  return value;
}

#ifdef WAVEBROOK_HAS_WARP_REDUCTIONS
template <>
__device__ inline uint32_t team_sum<kWarp>(uint32_t value) {
  return __reduce_add_sync(~0U, value);
}
template <>
__device__ inline uint32_t team_max<kWarp>(uint32_t value) {
  return __reduce_max_sync(~0U, value);
}
#endif

__device__ inline uint32_t warp_sum(uint32_t value) { return team_sum<kWarp>(value); }
__device__ inline uint32_t warp_max(uint32_t value) { return team_max<kWarp>(value); }

// Modulo 2^64, so it serves signed sums too.
__device__ inline uint64_t warp_sum(uint64_t value) {
  constexpr int kPiece = 24;
  uint64_t sum = 0;
  for (int shift = 0; shift < 64; shift += kPiece)
    sum += uint64_t{warp_sum(static_cast<uint32_t>(value >> shift) % (1U << kPiece))} << shift;
  return sum;
}

__device__ inline uint32_t warp_min(uint32_t value) {
#ifdef WAVEBROOK_HAS_WARP_REDUCTIONS
  return __reduce_min_sync(~0U, value);
#else
  return ~warp_max(~value);
#endif
}

__device__ inline uint64_t warp_min(uint64_t value) {
  const uint32_t high = warp_min(static_cast<uint32_t>(value >> 32));
  return uint64_t{high} << 32 | warp_min(value >> 32 == high ? static_cast<uint32_t>(value) : ~0U);
}

struct Scan {
  uint32_t before;  // The sum over all earlier threads.
  uint32_t total;
};

template <int kLanes>
__device__ Scan team_scan(uint32_t value) {
  uint32_t through = value;
#pragma unroll
  for (int by = 1; by < kLanes; by *= 2) {
    const uint32_t earlier = shuffle_up(through, by);
    if (lane_in_team<kLanes>() >= by) through += earlier;
  }
  return {through - value, shuffle(through, lane_index() | (kLanes - 1))};
}

__device__ inline Scan warp_scan(uint32_t value) { return team_scan<kWarp>(value); }

__device__ inline Scan block_scan(uint32_t value) {
  __shared__ uint32_t warp_totals[kWarp];
  const Scan within = warp_scan(value);
  __syncthreads();  // An earlier scan may still be reading.
  if (lane_index() == 0) warp_totals[warp_index()] = within.total;
  __syncthreads();
  const int warps = static_cast<int>(blockDim.x) / kWarp;
  const uint32_t of_warp = lane_index() < warps ? warp_totals[lane_index()] : 0;
  return {within.before + warp_sum(lane_index() < warp_index() ? of_warp : 0), warp_sum(of_warp)};
}

}  // namespace wavebrook::gpu
