// What HIP gives a kernel, as AMD's documents define it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tests/emulator/scheduler.h"

// NOLINTBEGIN(readability-identifier-naming): these are HIP's names.

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Blocks run one at a time.
#define __shared__ static

using std::max;
using std::min;

inline void __syncthreads() { wavebrook::emulator::wait_for_block(); }
inline void __builtin_amdgcn_wave_barrier() { wavebrook::emulator::exchange(0); }
inline void __builtin_amdgcn_fence(int /*order*/, const char* /*scope*/) {}
inline void __threadfence() {}

inline unsigned __lane_id() { return threadIdx.x % wavebrook::emulator::wave_size(); }
inline uint32_t __shfl(uint32_t value, int lane, int width) {
  return wavebrook::emulator::exchange(value)[(__lane_id() & -width) + (lane & (width - 1))];
}
inline uint32_t __shfl_up(uint32_t value, int by, int width) {
  const int lane = static_cast<int>(__lane_id()) % width;
  return __shfl(value, lane >= by ? lane - by : lane, width);
}
inline uint32_t __shfl_xor(uint32_t value, int mask, int width) {
  return __shfl(value, static_cast<int>(__lane_id()) ^ mask, width);
}
inline uint64_t __ballot(int vote) {
  const auto votes = wavebrook::emulator::exchange(vote);
  uint64_t mask = 0;
  for (size_t lane = 0; lane < votes.size(); ++lane) mask |= uint64_t{votes[lane] != 0} << lane;
  return mask;
}

// A thread runs until it waits, so nothing comes between a read and a write.
template <class T>
T atomicExch(T* place, std::type_identity_t<T> value) {
  return std::exchange(*place, value);
}
template <class T>
T atomicAdd(T* place, std::type_identity_t<T> value) {
  return atomicExch(place, *place + value);
}
template <class T>
T atomicAnd(T* place, std::type_identity_t<T> value) {
  return atomicExch(place, *place & value);
}
template <class T>
T atomicMin(T* place, std::type_identity_t<T> value) {
  return atomicExch(place, min(*place, value));
}
template <class T>
T atomicMax(T* place, std::type_identity_t<T> value) {
  return atomicExch(place, max(*place, value));
}

template <class T>
T __ldg(const T* place) {
  return *place;
}
inline int __popc(uint32_t bits) { return std::popcount(bits); }
inline int __clz(uint32_t bits) { return std::countl_zero(bits); }
inline int __ffs(uint32_t bits) { return bits == 0 ? 0 : std::countr_zero(bits) + 1; }
inline uint32_t __float_as_uint(float value) { return std::bit_cast<uint32_t>(value); }
inline int __double2hiint(double value) {
  return static_cast<int>(std::bit_cast<int64_t>(value) >> 32);
}
inline uint32_t __funnelshift_l(uint32_t low, uint32_t high, uint32_t by) {
  return (uint64_t{high} << 32 | low) << by % 32 >> 32;
}
inline uint32_t __funnelshift_r(uint32_t low, uint32_t high, uint32_t by) {
  return (uint64_t{high} << 32 | low) >> by % 32;
}
inline uint32_t __sad(int a, int b, uint32_t sum) { return sum + std::abs(a - b); }

inline uint32_t __builtin_amdgcn_sad_u8(uint32_t a, uint32_t b, uint32_t sum) {
  for (int shift = 0; shift < 32; shift += 8)
    sum = __sad(static_cast<uint8_t>(a >> shift), static_cast<uint8_t>(b >> shift), sum);
  return sum;
}
// Selectors above 7 give signs or constants, which we never ask for.
inline uint32_t __builtin_amdgcn_perm(uint32_t high, uint32_t low, uint32_t selectors) {
  if ((selectors & ~0x07070707) != 0) wavebrook::emulator::fail("a byte's selector is above 7");
  uint32_t bytes = 0;
  for (int shift = 0; shift < 32; shift += 8)
    bytes |= ((uint64_t{high} << 32 | low) >> 8 * (selectors >> shift & 7) & 0xFF) << shift;
  return bytes;
}

// NOLINTEND(readability-identifier-naming)
