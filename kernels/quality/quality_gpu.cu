// A thread sums a 4x4 cell, and then joins it with three neighbours into a window. Tiles overlap
// by a cell, so every window lies inside one.
#include "kernels/quality/quality.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kCellsAcross = kWarp;
constexpr int kCellsDown = 8;
constexpr int kThreads = kCellsAcross * kCellsDown;

template <class Sample>
struct Job {
  PlaneView<Sample> a[kComponents];
  PlaneView<Sample> b[kComponents];
  SsimConstants constants;
  PictureSums* sums;
};

struct Moments {
  uint32_t a, b;
  uint64_t squares, products;

  __device__ Moments operator+(const Moments& other) const {
    return {a + other.a, b + other.b, squares + other.squares, products + other.products};
  }
};

template <class Sample>
__device__ Moments sum_cell(PlaneView<Sample> a, PlaneView<Sample> b, int left, int top) {
  Moments cell{};
#pragma unroll
  for (int i = 0; i < kSsimStep * kSsimStep; ++i) {
    const int x = left + i % kSsimStep;
    const int y = top + i / kSsimStep;
    if (x >= a.size.width || y >= a.size.height) continue;
    const uint32_t p = a.row(y)[x];
    const uint32_t q = b.row(y)[x];
    cell = cell + Moments{p, q, uint64_t{p} * p + uint64_t{q} * q, uint64_t{p} * q};
  }
  return cell;
}

__device__ int64_t window_ssim(const Moments& window, SsimConstants constants) {
  constexpr int kArea = 4 * kSsimStep * kSsimStep;
  const int64_t mean_product = int64_t{window.a} * window.b;
  const int64_t mean_squares = int64_t{window.a} * window.a + int64_t{window.b} * window.b;
  const int64_t covariance = static_cast<int64_t>(window.products) * kArea - mean_product;
  const int64_t variances = static_cast<int64_t>(window.squares) * kArea - mean_squares;
  const double numerator = static_cast<double>(2 * mean_product + constants.mean) *
                           static_cast<double>(2 * covariance + constants.variance);
  const double denominator = static_cast<double>(mean_squares + constants.mean) *
                             static_cast<double>(variances + constants.variance);
  return static_cast<int64_t>(numerator / denominator * kSsimUnit);
}

__device__ void add_across_warp(uint64_t value, void* total) {
  const uint64_t sum = warp_sum(value);
  if (lane_index() == 0) atomicAdd(static_cast<unsigned long long*>(total), sum);
}

template <class Sample>
__global__ void __launch_bounds__(kThreads) sum_quality(WB_GRID_CONSTANT const Job<Sample> job) {
  __shared__ Moments cells[kCellsDown][kCellsAcross];
  const PlaneView<Sample> a = job.a[blockIdx.z];
  const int column = lane_index();
  const int row = warp_index();
  const int left = kSsimStep * (static_cast<int>(blockIdx.x) * (kCellsAcross - 1) + column);
  const int top = kSsimStep * (static_cast<int>(blockIdx.y) * (kCellsDown - 1) + row);
  const Moments cell = cells[row][column] = sum_cell(a, job.b[blockIdx.z], left, top);
  __syncthreads();
  if (row == kCellsDown - 1 || top >= a.size.height) return;

  const bool is_own = column < kCellsAcross - 1;
  int64_t ssim = 0;
  if (is_own && left + 2 * kSsimStep <= a.size.width && top + 2 * kSsimStep <= a.size.height) {
    ssim = window_ssim(
        cell + cells[row][column + 1] + cells[row + 1][column] + cells[row + 1][column + 1],
        job.constants);
  }
  PlaneSums& sums = (*job.sums)[blockIdx.z];
  add_across_warp(is_own ? cell.squares - 2 * cell.products : 0, &sums.squared_error);
  add_across_warp(ssim, &sums.ssim);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_sum_errors(Stream& stream, const PictureView& a, const PictureView& b,
                               PictureSums* sums) {
  gpu::GpuStream::of(stream).zero(sums, sizeof *sums);
  with_sample_type(a.format, [&]<class Sample>(Sample /*zero*/) {
    gpu::Job<Sample> job{.constants = SsimConstants(a.format.bit_depth), .sums = sums};
    for (int c = 0; c < kComponents; ++c) {
      job.a[c] = a.plane<Sample>(c);
      job.b[c] = b.plane<Sample>(c);
    }
    const dim3 grid(divide_up(a.format.size.width, kSsimStep * (gpu::kCellsAcross - 1)),
                    divide_up(a.format.size.height, kSsimStep * (gpu::kCellsDown - 1)),
                    kComponents);
    gpu::GpuStream::of(stream).launch(gpu::sum_quality<Sample>, grid, gpu::kThreads, job);
  });
}
