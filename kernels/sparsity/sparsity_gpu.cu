// A warp takes one tile under one wavelet, and a lane lifts a whole line of it in registers.
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/sparsity/sparsity.h"
#include "kernels/wavelet/lifting.cuh"

namespace wavebrook::gpu {
namespace {

using sparsity::kBins;
using sparsity::kCompared;
using sparsity::kTileSide;
static_assert(kTileSide == kWarp);

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
static_assert(kThreads == kBins);

using Square = int32_t[kTileSide][kTileSide + 1];

template <class Sample>
__device__ void load_tile(const PictureView& picture, sparsity::Tile tile, Square& square) {
  const Size size = picture.format.plane_size(tile.component);
  const uint8_t* plane = picture.planes[tile.component];
  const std::ptrdiff_t stride = picture.strides[tile.component];
  const int x = std::min(tile.left + lane_index(), size.width - 1);
#pragma unroll
  for (int y = 0; y < kTileSide; ++y) {
    const auto* row =
        reinterpret_cast<const Sample*>(plane + std::min(tile.top + y, size.height - 1) * stride);
    square[y][lane_index()] = std::min<int>(__ldg(row + x), (1 << picture.format.bit_depth) - 1);
  }
}

// Counts the bands of a level and those before it. The level's input is in the square's corner.
template <Wavelet kWavelet, int kLevel>
__device__ void analyse_and_count(const QuantMatrix& matrix, Square& square, uint32_t* counts) {
  constexpr int kPairs = kTileSide >> (sparsity::kDepth - kLevel + 1);
  using Line = Segment<kWavelet, Direction::kAnalysis, kPairs>;
  const int lane = lane_index();
  const auto lifted = [](auto sample_at) {
    Line line{};
#pragma unroll
    for (int n = 0; n < kPairs; ++n) {
      line.low[Line::kHalo + n] = sample_at(2 * n);
      line.high[Line::kHalo + n] = sample_at(2 * n + 1);
    }
    line.lift(0, kPairs);
    return line;
  };
  sync_warp();
  if (lane < 2 * kPairs) {
    const Line row =
        lifted([&](int x) { return square[lane][x] * (1 << filter_of(kWavelet).shift); });
#pragma unroll
    for (int n = 0; n < kPairs; ++n) {
      square[lane][n] = row.low[Line::kHalo + n];
      square[lane][kPairs + n] = row.high[Line::kHalo + n];
    }
  }
  sync_warp();
  if (lane < 2 * kPairs) {
    const Line column = lifted([&](int y) { return square[y][lane]; });
    const bool is_high_across = lane >= kPairs;
    constexpr int kFirstBand = 3 * kLevel - 2;
    const int lower_entry =
        is_high_across ? matrix[kFirstBand + kHighHigh] : matrix[kFirstBand + kLowHigh];
#pragma unroll
    for (int n = 0; n < kPairs; ++n) {
      const int32_t upper = square[n][lane] = column.low[Line::kHalo + n];
      const int32_t lower = column.high[Line::kHalo + n];
      if (is_high_across && upper != 0)
        atomicAdd(counts + sparsity::bin_of(upper, matrix[kFirstBand + kHighLow]), 1U);
      if (lower != 0) atomicAdd(counts + sparsity::bin_of(lower, lower_entry), 1U);
    }
  }
  if constexpr (kLevel > 1) analyse_and_count<kWavelet, kLevel - 1>(matrix, square, counts);
}

// The last thread block to finish gives the sums to the host.
__device__ void add_to_result(const sparsity::Job& job, uint32_t count) {
  __shared__ bool is_last;
  sparsity::Scratch& scratch = *job.scratch;
  if (count > 0) atomicAdd(&scratch.sums.counts[blockIdx.y][thread_index()], count);
  __threadfence();
  __syncthreads();
  if (thread_index() == 0)
    is_last = atomicAdd(&scratch.finished_blocks, 1U) == gridDim.x * gridDim.y - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  for (int w = 0; w < sparsity::kCount; ++w)
    job.result->counts[w][thread_index()] = atomicExch(&scratch.sums.counts[w][thread_index()], 0U);
  if (thread_index() == 0) scratch.finished_blocks = 0;
}

// The grid has a row for each wavelet.
__global__ void __launch_bounds__(kThreads)
    count_in_tiles(WB_GRID_CONSTANT const sparsity::Job job, const sparsity::Sampling sampling) {
  __shared__ Square squares[kWarps];
  __shared__ uint32_t counts[kBins];
  counts[thread_index()] = 0;
  __syncthreads();
  if (grid_warp_index() < sampling.count()) {
    Square& square = squares[warp_index()];
    const sparsity::Tile tile = sampling[grid_warp_index()];
    job.picture.format.bit_depth > 8 ? load_tile<uint16_t>(job.picture, tile, square)
                                     : load_tile<uint8_t>(job.picture, tile, square);
    blockIdx.y == 0
        ? analyse_and_count<kCompared[0], sparsity::kDepth>(job.matrices[0], square, counts)
        : analyse_and_count<kCompared[1], sparsity::kDepth>(job.matrices[1], square, counts);
  }
  __syncthreads();
  add_to_result(job, counts[thread_index()]);
  follow_previous_kernel();
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_count_coefficients(Stream& stream, const sparsity::Job& job) {
  const sparsity::Sampling sampling(job.picture.format);
  gpu::GpuStream::of(stream).chain(gpu::count_in_tiles,
                                   dim3(divide_up(sampling.count(), gpu::kWarps), sparsity::kCount),
                                   gpu::kThreads, job, sampling);
}
