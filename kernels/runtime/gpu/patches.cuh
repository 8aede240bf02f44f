// Threads on a plane of any size.
#pragma once

#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/plane.h"

namespace wavebrook::gpu {

// Gives each thread a patch of a plane. A warp's patches lie side by side.
template <int kWidth, int kHeight>
struct Patches {
  static constexpr int kWarps = 4;
  static constexpr int kThreads = kWarps * kWarp;

  static dim3 grid(Size size) {
    return dim3(divide_up(size.width, kWidth * kWarp), divide_up(size.height, kHeight * kWarps));
  }
  __device__ static int left() {
    return kWidth * (static_cast<int>(blockIdx.x) * kWarp + lane_index());
  }
  __device__ static int top() {
    return kHeight * (static_cast<int>(blockIdx.y) * kWarps + warp_index());
  }
  __device__ static bool is_outside(Size size) {
    return left() >= size.width || top() >= size.height;
  }
};

// The nearest position within an extent.
__device__ inline int inside(int position, int extent) { return min(max(position, 0), extent - 1); }

template <class Sample>
__device__ const Sample* clamped_row(PlaneView<Sample> plane, int y) {
  return plane.row(inside(y, plane.size.height));
}

// Stores those of the samples that lie inside the plane. They start at a multiple of their count.
template <class Sample, int kCount>
__device__ void store_inside(PlaneView<Sample> plane, int x, int y,
                             const Pack<Sample, kCount>& samples) {
  if (y >= plane.size.height) return;
  if (x + kCount <= plane.size.width) return store_pack(plane.row(y) + x, samples);
#pragma unroll
  for (int i = 0; i < kCount - 1; ++i) {
    if (x + i < plane.size.width) plane.row(y)[x + i] = samples.at[i];
  }
}

}  // namespace wavebrook::gpu
