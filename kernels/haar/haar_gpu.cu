// A thread turns two rows of eight values into four values of each band, or back.
#include "kernels/haar/haar.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kCells = 4;
using Patch = Patches<kCells, 1>;
using Row = Pack<int16_t, 2 * kCells>;
using Band = Pack<int16_t, kCells>;

// A band may start at any column, so wide accesses are not always allowed.
template <int kCount>
__device__ bool is_whole_pack(PlaneView<int16_t> plane, const int16_t* row, int x) {
  return x + kCount <= plane.size.width &&
         reinterpret_cast<uintptr_t>(row) % (kCount * sizeof *row) == 0;
}

template <int kCount>
__device__ Pack<int16_t, kCount> load(PlaneView<int16_t> plane, int x, int y) {
  const int16_t* row = clamped_row(plane, y);
  if (is_whole_pack<kCount>(plane, row, x)) return load_pack<kCount>(row + x);
  Pack<int16_t, kCount> values;
#pragma unroll
  for (int i = 0; i < kCount; ++i) values.at[i] = row[min(x + i, plane.size.width - 1)];
  return values;
}

__device__ void store(PlaneView<int16_t> band, int x, int y, const Band& values) {
  int16_t* row = band.row(y);
  if (is_whole_pack<kCells>(band, row, x)) return store_pack(row + x, values);
#pragma unroll
  for (int i = 0; i < kCells; ++i) {
    if (x + i < band.size.width) row[x + i] = values.at[i];
  }
}

__device__ void split(int16_t& low, int16_t& high) {
  high -= low;
  low += (high + 1) >> 1;
}

__device__ void join(int16_t& low, int16_t& high) {
  low -= (high + 1) >> 1;
  high += low;
}

__global__ void __launch_bounds__(Patch::kThreads) split_level(const HaarLevel level) {
  if (Patch::is_outside(level.bands[0].size)) return;
  const int x = Patch::left();
  const int y = Patch::top();
  const Row rows[2] = {load<2 * kCells>(level.whole, 2 * x, 2 * y),
                       load<2 * kCells>(level.whole, 2 * x, 2 * y + 1)};
  Band bands[4];
#pragma unroll
  for (int i = 0; i < kCells; ++i) {
#pragma unroll
    for (int band = 0; band < 4; ++band) bands[band].at[i] = rows[band / 2].at[2 * i + band % 2];
    split(bands[0].at[i], bands[1].at[i]);
    split(bands[2].at[i], bands[3].at[i]);
    split(bands[0].at[i], bands[2].at[i]);
    split(bands[1].at[i], bands[3].at[i]);
  }
#pragma unroll
  for (int band = 0; band < 4; ++band) store(level.bands[band], x, y, bands[band]);
}

__global__ void __launch_bounds__(Patch::kThreads) join_level(const HaarLevel level) {
  if (Patch::is_outside(level.bands[0].size)) return;
  const int x = Patch::left();
  const int y = Patch::top();
  Band bands[4];
#pragma unroll
  for (int band = 0; band < 4; ++band) bands[band] = load<kCells>(level.bands[band], x, y);
  Row rows[2];
#pragma unroll
  for (int i = 0; i < kCells; ++i) {
    join(bands[0].at[i], bands[2].at[i]);
    join(bands[1].at[i], bands[3].at[i]);
    join(bands[0].at[i], bands[1].at[i]);
    join(bands[2].at[i], bands[3].at[i]);
#pragma unroll
    for (int band = 0; band < 4; ++band) rows[band / 2].at[2 * i + band % 2] = bands[band].at[i];
  }
  store_inside(level.whole, 2 * x, 2 * y, rows[0]);
  store_inside(level.whole, 2 * x, 2 * y + 1, rows[1]);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_haar_split(Stream& stream, const HaarLevel& level) {
  gpu::GpuStream::of(stream).launch(gpu::split_level, gpu::Patch::grid(level.bands[0].size),
                                    gpu::Patch::kThreads, level);
}

void wavebrook::gpu_haar_join(Stream& stream, const HaarLevel& level) {
  gpu::GpuStream::of(stream).launch(gpu::join_level, gpu::Patch::grid(level.bands[0].size),
                                    gpu::Patch::kThreads, level);
}
