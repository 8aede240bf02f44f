// One launch. Each block offers its best to an atomic, and the last to finish writes the result.
#include <algorithm>
#include <cmath>

#include "kernels/argmin/argmin.h"
#include "kernels/runtime/arithmetic.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kThreads = 512;
constexpr int kPackSize = 4;
constexpr int kPacksInFlight = 4;
constexpr uint32_t kTile = kThreads * kPackSize * kPacksInFlight;
// Enough to fill the largest GPU several times, and few enough that their atomics cost nothing.
constexpr uint32_t kMaxBlocks = 4096;

// Values must come in the order of their indices.
struct Search {
  __device__ void offer(float value, uint32_t index) {
    if (!(value >= least.value) && value == value) least = {value, index};
  }

  // Orders as the value does, and then as the index.
  __device__ uint64_t key() const {
    if (least.value != least.value) return uint64_t{~0U} << 32;
    const uint32_t bits = least.value == 0 ? 0 : __float_as_uint(least.value);
    return uint64_t{bits >> 31 != 0 ? ~bits : bits | 1U << 31} << 32 | least.index;
  }

  Minimum least{NAN, 0};
};

__device__ uint64_t search_tiles(const float* values, uint32_t count) {
  Search search;
  uint32_t tile = blockIdx.x * kTile;
  for (; tile + kTile <= count; tile += gridDim.x * kTile) {
    const auto start = [&](int pack) { return tile + (pack * kThreads + threadIdx.x) * kPackSize; };
    Pack<float, kPackSize> packs[kPacksInFlight];
#pragma unroll
    for (int p = 0; p < kPacksInFlight; ++p) packs[p] = load_pack<kPackSize>(values + start(p));
#pragma unroll
    for (int p = 0; p < kPacksInFlight; ++p) {
#pragma unroll
      for (int i = 0; i < kPackSize; ++i) search.offer(packs[p].at[i], start(p) + i);
    }
  }
  for (uint32_t i = tile + threadIdx.x; i < count; i += kThreads) search.offer(values[i], i);
  return search.key();
}

__global__ void __launch_bounds__(kThreads)
    find_min(const float* values, uint32_t count, Minimum* result, ArgminScratch* scratch) {
  constexpr int kWarps = kThreads / kWarp;
  __shared__ uint64_t warp_keys[kWarps];
  const uint64_t of_warp = warp_min(search_tiles(values, count));
  if (lane_index() == 0) warp_keys[warp_index()] = of_warp;
  __syncthreads();
  if (warp_index() != 0) return;
  const uint64_t of_block = warp_min(warp_keys[lane_index() % kWarps]);
  if (lane_index() != 0) return;

  atomicMax(&scratch->best, ~of_block);  // Inverted, so that zero means none.
  __threadfence();
  if (atomicAdd(&scratch->finished_blocks, 1U) != gridDim.x - 1) return;
  __threadfence();
  const auto index = static_cast<uint32_t>(~atomicExch(&scratch->best, 0ULL));
  scratch->finished_blocks = 0;
  *result = {values[index], index};
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_argmin(Stream& stream, std::span<const float> values, Minimum* result,
                           ArgminScratch* scratch) {
  const auto count = static_cast<uint32_t>(values.size());
  gpu::GpuStream::of(stream).launch(gpu::find_min,
                                    std::min(divide_up(count, gpu::kTile), gpu::kMaxBlocks),
                                    gpu::kThreads, values.data(), count, result, scratch);
}
