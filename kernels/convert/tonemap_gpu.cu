// A few large thread blocks copy the tables to shared memory once, and then share out the picture.
// A thread takes eight pixels of each row that shares a row of chroma.
#include "kernels/convert/tonemap.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kToneThreads = 512;
constexpr int kMaxToneBlocks = 264;  // Two fit each multiprocessor of an H100.
constexpr int kTonePixels = 8;

__device__ int mixed(const IntegerMatrix& matrix, int c, const int (&values)[kComponents],
                     int max_result) {
  // Luma comes last, so that pixels which share their chroma share the rest of the sum.
  const int sum = matrix.biases[c] + matrix.weights[c][2] * values[2] +
                  matrix.weights[c][1] * values[1] + matrix.weights[c][0] * values[0];
  return inside(sum >> matrix.shift, max_result + 1);
}

__device__ float weighted_sum(const float (&weights)[kComponents],
                              const float (&values)[kComponents]) {
  return unfused_product(weights[0], values[0]) + unfused_product(weights[1], values[1]) +
         unfused_product(weights[2], values[2]);
}

template <bool kIsHlg>
__device__ void map_pixel(const ToneMapping& job, const ToneTables& tables,
                          const int (&samples)[kComponents], int (&signals)[kComponents]) {
  float source[kComponents], lights[kComponents];
#pragma unroll
  for (int c = 0; c < kComponents; ++c)
    source[c] = tables.lights[mixed(job.to_codes, c, samples, ToneTables::kMaxCode)];
  if constexpr (kIsHlg) {
    const float luminance = weighted_sum(job.luminance_weights, source);
    const float gain = tables.hlg_gains[ToneTables::Luminances::index_of(luminance)];
#pragma unroll
    for (float& light : source) light *= gain;
  }
#pragma unroll
  for (int c = 0; c < kComponents; ++c) lights[c] = weighted_sum(job.to_bt709[c], source);
  const float largest = fmaxf(fmaxf(lights[0], lights[1]), fmaxf(lights[2], ToneMapping::kKnee));
  const float on_curve = fminf(largest, job.peak);
  const float divisor = unfused_product(job.curve[1], on_curve) + job.curve[2];
  const float gain = (on_curve + job.curve[0]) / (divisor * largest);
#pragma unroll
  for (int c = 0; c < kComponents; ++c)
    signals[c] = tables.signals[ToneTables::Lights::index_of(gain * lights[c])];
}

template <class Sample>
__device__ PlaneView<Sample> plane_in(const PictureView& picture, int c) {
  return {reinterpret_cast<Sample*>(picture.planes[c]), picture.format.plane_size(c),
          picture.strides[c] / static_cast<std::ptrdiff_t>(sizeof(Sample))};
}

template <class Sample, int kShared, bool kIsHlg>
__device__ void map_patch(const ToneMapping& job, const ToneTables& tables, int left, int row) {
  constexpr int kChromas = kTonePixels / kShared;
  const PictureFormat format = job.from.format;
  const int max_sample = (1 << format.bit_depth) - 1;
  const int rows = format.chroma == Chroma::k420 ? 2 : 1;
  const int top = rows == 2 ? job.upper_row(row) : row;
  const auto cb = load_pack<kChromas>(plane_in<Sample>(job.from, 1).row(row) + left / kShared);
  const auto cr = load_pack<kChromas>(plane_in<Sample>(job.from, 2).row(row) + left / kShared);
  int sums[kChromas][kComponents] = {};
  for (int down = 0; down < rows; ++down) {
    const int y = min(top + down * job.row_step, format.size.height - 1);
    auto lumas = load_pack<kTonePixels>(plane_in<Sample>(job.from, 0).row(y) + left);
    int samples[kComponents] = {}, signals[kComponents];
#pragma unroll
    for (int i = 0; i < kTonePixels; ++i) {
      // At an odd edge, the last pixel counts twice.
      if (i % kShared == 0 || left + i < format.size.width)
        samples[0] = min(int{lumas.at[i]}, max_sample);
      samples[1] = min(int{cb.at[i / kShared]}, max_sample);
      samples[2] = min(int{cr.at[i / kShared]}, max_sample);
      map_pixel<kIsHlg>(job, tables, samples, signals);
      lumas.at[i] = mixed(job.to_samples, 0, signals, max_sample);
#pragma unroll
      for (int c = 0; c < kComponents; ++c) sums[i / kShared][c] += signals[c];
    }
    store_inside(plane_in<Sample>(job.to, 0), left, y, lumas);
  }
  Pack<Sample, kChromas> chromas[2];
#pragma unroll
  for (int i = 0; i < kChromas; ++i) {
#pragma unroll
    for (int& sum : sums[i]) sum >>= kShared + rows - 2;
    chromas[0].at[i] = mixed(job.to_samples, 1, sums[i], max_sample);
    chromas[1].at[i] = mixed(job.to_samples, 2, sums[i], max_sample);
  }
  store_inside(plane_in<Sample>(job.to, 1), left / kShared, row, chromas[0]);
  store_inside(plane_in<Sample>(job.to, 2), left / kShared, row, chromas[1]);
}

template <class Sample, int kShared, bool kIsHlg>
__global__ void WB_LAUNCH_BOUNDS(kToneThreads, 2)
    map_patches(WB_GRID_CONSTANT const ToneMapping job, Size patches) {
  __shared__ ToneTables tables;
  using Words = Pack<uint32_t, 4>;
  for (size_t i = thread_index(); i < sizeof tables / sizeof(Words); i += kToneThreads)
    reinterpret_cast<Words*>(&tables)[i] = reinterpret_cast<const Words*>(job.tables)[i];
  __syncthreads();
  const int threads = static_cast<int>(gridDim.x) * kToneThreads;
  for (int i = grid_thread_index(); i < patches.width * patches.height; i += threads)
    map_patch<Sample, kShared, kIsHlg>(job, tables, i % patches.width * kTonePixels,
                                       i / patches.width);
}

template <class Sample, int kShared>
void launch_mapping(GpuStream& stream, const ToneMapping& job) {
  const PictureFormat& format = job.from.format;
  const Size patches{divide_up(format.size.width, kTonePixels), format.plane_size(1).height};
  const int blocks =
      std::min(divide_up(patches.width * patches.height, kToneThreads), kMaxToneBlocks);
  stream.launch(
      job.is_hlg ? map_patches<Sample, kShared, true> : map_patches<Sample, kShared, false>, blocks,
      kToneThreads, job, patches);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_map_tones(Stream& stream, const ToneMapping& job) {
  using namespace gpu;
  with_sample_type(job.from.format, [&]<class Sample>(Sample /*zero*/) {
    if (job.from.format.chroma == Chroma::k444)
      return launch_mapping<Sample, 1>(GpuStream::of(stream), job);
    launch_mapping<Sample, 2>(GpuStream::of(stream), job);
  });
}
