// A thread block for each of the picture's blocks. A warp takes a row at a time.
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/xpsnr/xpsnr.h"

namespace wavebrook::gpu {
namespace {

constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarp;

template <int kStep, class TermAt>
__device__ void add_up(Area area, uint64_t& total, TermAt term_at) {
  uint64_t sum = 0;
  for (int y = area.top + kStep * warp_index(); y < area.bottom; y += kStep * kWarps) {
    for (int x = area.left + kStep * lane_index(); x < area.right; x += kStep * kWarp)
      sum += term_at(x, y);
  }
  sum = warp_sum(sum);
  if (lane_index() == 0) atomicAdd(reinterpret_cast<unsigned long long*>(&total), sum);
}

template <class Sample>
__device__ int sample_of(const AnyPlane& plane, int x, int y) {
  const uint8_t* row = plane.data + std::min(y, plane.size.height - 1) * plane.stride;
  return __ldg(reinterpret_cast<const Sample*>(row) + std::min(x, plane.size.width - 1));
}

template <class Sample, int kCell>
__device__ uint32_t high_pass(const AnyPlane& luma, int x, int y) {
  int sum = 0;
#pragma unroll
  for (int i = 0; i < 9 * kCell * kCell; ++i) {
    const int across = i % (3 * kCell) - kCell, down = i / (3 * kCell) - kCell;
    sum += high_pass_tap(kCell, across, down) * sample_of<Sample>(luma, x + across, y + down);
  }
  return abs(sum);
}

template <class Sample, int kCell>
__device__ uint32_t change(const XpsnrJob& job, int x, int y) {
  int sum = 0;
#pragma unroll
  for (int i = 0; i < kCell * kCell; ++i) {
    const auto in = [&](const AnyPlane& plane) {
      return sample_of<Sample>(plane, x + i % kCell, y + i / kCell);
    };
    sum += in(job.source[0]) + job.earlier_taps[0] * in(job.earlier[0]) +
           job.earlier_taps[1] * in(job.earlier[1]);
  }
  return abs(sum);
}

template <class Sample, int kCell>
__global__ void __launch_bounds__(kThreads) sum_blocks(WB_GRID_CONSTANT const XpsnrJob job) {
  const int block = static_cast<int>(blockIdx.x);
  XpsnrSums& sums = job.sums[block];
#pragma unroll
  for (int c = 0; c < kComponents; ++c) {
    add_up<1>(job.grid.area(c, block), sums.squared_errors[c], [&](int x, int y) {
      const uint32_t error =
          abs(sample_of<Sample>(job.source[c], x, y) - sample_of<Sample>(job.decoded[c], x, y));
      return error * error;
    });
  }
  add_up<kCell>(job.grid.interior(block), sums.spatial,
                [&](int x, int y) { return high_pass<Sample, kCell>(job.source[0], x, y); });
  add_up<kCell>(job.grid.area(0, block), sums.temporal,
                [&](int x, int y) { return change<Sample, kCell>(job, x, y); });
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_sum_xpsnr_blocks(Stream& stream, const XpsnrJob& job) {
  const auto blocks = static_cast<int>(job.grid.blocks.area());
  gpu::GpuStream::of(stream).zero(job.sums, blocks * sizeof *job.sums);
  with_sample_type(job.grid.format, [&]<class Sample>(Sample /*zero*/) {
    gpu::GpuStream::of(stream).launch(
        job.grid.cell == 1 ? gpu::sum_blocks<Sample, 1> : gpu::sum_blocks<Sample, 2>, blocks,
        gpu::kThreads, job);
  });
}
