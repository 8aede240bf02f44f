// Two launches, each for all three planes; what lies between them stays in the cache. The first
// writes each column's eight rows side by side, so that the second gets eight outputs from a load.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"
#include "kernels/scale/scale.h"

namespace wavebrook::gpu {
namespace {

constexpr int kBandRows = 8;
using BandColumn = Pack<uint16_t, kBandRows>;
constexpr int kScaleThreads = kBandRows * kWarp;

// The planes' bands of rows follow one another down the grid.
struct Bands {
  struct Place {
    PlaneScaling plane;  // A reference into a kernel's argument would make hipcc copy it all.
    int top;
    BandColumn* columns;
  };

  __device__ Place place() const {
    const int band = static_cast<int>(blockIdx.y);
    const int c = (band >= first[1] ? 1 : 0) + (band >= first[2] ? 1 : 0);
    const PlaneScaling plane = job.planes[c];
    return {plane, (band - first[c]) * kBandRows,
            columns[c] + static_cast<size_t>(band - first[c]) * plane.from.size.width};
  }

  PictureScaling job;
  int first[kComponents + 1];
  BandColumn* columns[kComponents];
};

// Adds a weight times sample `i` of a word.
template <class Sample>
__device__ int add_weighted(uint32_t word, int i, int weight, int sum) {
  if constexpr (sizeof(Sample) == 1) return add_weighted_byte(word, i, weight, sum);
  return sum + weight * static_cast<int>(i == 0 ? word & 0xFFFF : word >> 16);
}

// A lane filters 16 bytes of its warp's row.
template <class Sample>
constexpr int kOwnSamples = 16 / sizeof(Sample);

template <class Sample>
__global__ void __launch_bounds__(kScaleThreads) scale_columns(WB_GRID_CONSTANT const Bands bands) {
  constexpr int kOwn = kOwnSamples<Sample>;
  __shared__ Pack<uint16_t, kOwn> rows[kBandRows][kWarp];
  follow_previous_kernel();
  const Bands::Place band = bands.place();
  const PlaneScaling& plane = band.plane;
  const int left = static_cast<int>(blockIdx.x) * kOwn * kWarp;
  if (left >= plane.from.size.width) return;

  const int x = left + kOwn * lane_index();
  const int y = min(band.top + warp_index(), plane.to.size.height - 1);
  if (x < plane.from.size.width) {
    const ScaleAxis& axis = plane.down;
    const uint8_t* bytes = plane.from.data + axis.first[y] * plane.from.stride + x * sizeof(Sample);
    const int16_t* weights = axis.weights + y * axis.stride();
    int sums[kOwn];
#pragma unroll
    for (int& sum : sums) sum = 1 << (plane.first_shift() - 1);
#pragma unroll 6
    for (int t = 0; t < axis.taps; ++t) {
      const auto words = load_pack<4>(
          reinterpret_cast<const uint32_t*>(bytes + t * axis.step * plane.from.stride));
      const int weight = weights[t];
#pragma unroll
      for (int i = 0; i < kOwn; ++i)
        sums[i] = add_weighted<Sample>(words.at[i / (kOwn / 4)], i % (kOwn / 4), weight, sums[i]);
    }
    Pack<uint16_t, kOwn> own;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) own.at[i] = inside(sums[i] >> plane.first_shift(), 1 << 16);
    rows[warp_index()][lane_index()] = own;
  }
  __syncthreads();

  for (int i = thread_index(); i < min(kOwn * kWarp, plane.from.size.width - left);
       i += kScaleThreads) {
    BandColumn column;
#pragma unroll
    for (int j = 0; j < kBandRows; ++j) column.at[j] = rows[j][i / kOwn].at[i % kOwn];
    band.columns[left + i] = column;
  }
}

template <class Sample>
__global__ void __launch_bounds__(kScaleThreads) scale_rows(WB_GRID_CONSTANT const Bands bands) {
  follow_previous_kernel();
  const Bands::Place band = bands.place();
  const PlaneScaling& plane = band.plane;
  const int x = grid_thread_index();
  if (x >= plane.to.size.width) return;
  const ScaleAxis& axis = plane.across;
  const BandColumn* columns = band.columns + axis.first[x];
  int sums[kBandRows];
#pragma unroll
  for (int& sum : sums) sum = 1 << (plane.second_shift() - 1);
  for (int first = 0; first < axis.taps; first += 4) {
    const auto weights = load_pack<4>(axis.weights + x * axis.stride() + first);
#pragma unroll
    for (int t = 0; t < 4; ++t) {
      const auto words =
          load_pack<4>(reinterpret_cast<const uint32_t*>(columns + min(first + t, axis.taps - 1)));
#pragma unroll
      for (int j = 0; j < kBandRows; ++j)
        sums[j] = add_weighted<uint16_t>(words.at[j / 2], j % 2, weights.at[t], sums[j]);
    }
  }
#pragma unroll
  for (int j = 0; j < kBandRows; ++j) {
    if (band.top + j >= plane.to.size.height) break;
    reinterpret_cast<Sample*>(plane.to.data + (band.top + j) * plane.to.stride)[x] =
        inside(sums[j] >> plane.second_shift(), 1 << plane.bit_depth);
  }
}

}  // namespace
}  // namespace wavebrook::gpu

wavebrook::Status wavebrook::gpu_scale_planes(Stream& stream, const PictureScaling& job,
                                              Buffer& scratch) {
  using namespace gpu;
  Bands bands{job};
  size_t starts[kComponents + 1] = {};
  for (int c = 0; c < kComponents; ++c) {
    const int count = divide_up(job.planes[c].to.size.height, kBandRows);
    bands.first[c + 1] = bands.first[c] + count;
    starts[c + 1] = starts[c] + static_cast<size_t>(count) * job.planes[c].from.size.width;
  }
  WB_TRY(stream.reserve(scratch, starts[kComponents] * sizeof(BandColumn), Memory::kDevice));
  for (int c = 0; c < kComponents; ++c) bands.columns[c] = scratch.data<BandColumn>() + starts[c];

  const PlaneScaling& luma = job.planes[0];
  const int height = bands.first[kComponents];
  with_sample_type(luma.to, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).chain(
        scale_columns<Sample>,
        dim3(divide_up(luma.from.size.width, kOwnSamples<Sample> * kWarp), height), kScaleThreads,
        bands);
    GpuStream::of(stream).chain(scale_rows<Sample>,
                                dim3(divide_up(luma.to.size.width, kScaleThreads), height),
                                kScaleThreads, bands);
  });
  return {};
}
