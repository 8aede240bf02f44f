// A warp makes a piece of one row. It filters each input column once, down the rows, and shares the
// results among the outputs that need them.
#include "kernels/convert/convert.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kPieceWidth = 256;
constexpr int kPieceRows = 4;
constexpr int kRemixThreads = kPieceRows * kWarp;
// A lane's outputs lie a warp apart, so all have the same parity.
constexpr int kOwnOutputs = kPieceWidth / kWarp;
constexpr int kMaxColumns = 2 * kPieceWidth + Resampler::kMaxTaps;

// Filters any column of an input plane for one row of the output.
template <class Sample, int kTaps>
class ColumnFilter {
 public:
  __device__ ColumnFilter(const Remix& remix, int input, int y)
      : width_(remix.from.format.plane_size(input).width),
        peak_((1 << remix.from.format.bit_depth) - 1),
        shift_(Resampler::kTapBits + remix.from.format.bit_depth - Remix::kWorkingBits) {
    const Resampler& down = remix.down[input > 0];
    const int field = y & (down.fields - 1);
    const int line = y >> (down.fields - 1);
    const int height = remix.from.format.plane_size(input).height;
    const int lines = (height - field + down.fields - 1) >> (down.fields - 1);
#pragma unroll
    for (int i = 0; i < kTaps; ++i) {
      const int row = mirrored_position(down.first_input(line) + i, lines) * down.fields + field;
      rows_[i] = reinterpret_cast<const Sample*>(remix.from.planes[input] +
                                                 row * remix.from.strides[input]);
      taps_[i] = down.taps[field][line & 1][i];
    }
  }

  __device__ int width() const { return width_; }
  __device__ int operator()(int column) const {
    int sum = 1 << (shift_ - 1);
#pragma unroll
    for (int i = 0; i < kTaps; ++i)
      sum += taps_[i] * min(static_cast<int>(rows_[i][column]), peak_);
    return sum >> shift_;
  }

 private:
  int width_, peak_, shift_;
  const Sample* rows_[kTaps];
  int taps_[kTaps];
};

template <int kTaps>
__device__ void filter_across(const Resampler& across, const int* columns,
                              int (&values)[kOwnOutputs]) {
  int taps[kTaps];
#pragma unroll
  for (int j = 0; j < kTaps; ++j) taps[j] = across.taps[0][lane_index() & 1][j];
#pragma unroll
  for (int i = 0; i < kOwnOutputs; ++i) {
    const int* inputs = columns + across.first_input(i * kWarp + lane_index()) - across.first;
    int sum = 1 << (Resampler::kTapBits - 1);
#pragma unroll
    for (int j = 0; j < kTaps; ++j) sum += taps[j] * inputs[j];
    values[i] = sum >> Resampler::kTapBits;
  }
}

// All threads of the block must call it. `columns` is the warp's own shared memory.
template <class Filter>
__device__ void resample(const Filter& filter_column, const Resampler& across, int left,
                         int* columns, int (&values)[kOwnOutputs]) {
  if (across.count == 1) {
#pragma unroll
    for (int i = 0; i < kOwnOutputs; ++i) {
      const int column = across.first_input(left + i * kWarp + lane_index());
      values[i] = filter_column(min(column, filter_column.width() - 1));
    }
    return;
  }
  const int first = across.first_input(left);
  const int count = across.first_input(left + kPieceWidth - 1) + across.count - first;
#pragma unroll 5
  for (int i = lane_index(); i < count; i += kWarp)
    columns[i] = filter_column(mirrored_position(first + i, filter_column.width()));
  __syncthreads();
  if (across.count == Resampler::kWideningTaps) {
    filter_across<Resampler::kWideningTaps>(across, columns, values);
  } else {
    filter_across<Resampler::kMaxTaps>(across, columns, values);
  }
  __syncthreads();
}

template <class From, class To>
__global__ void __launch_bounds__(kRemixThreads) remix_samples(WB_GRID_CONSTANT const Remix remix) {
  __shared__ int shared[kPieceRows][kMaxColumns];
  const Size size = remix.to.format.plane_size(remix.first_output);
  const int left = static_cast<int>(blockIdx.x) * kPieceWidth;
  // A warp below the picture repeats its last row, as it must reach the barriers.
  const int row = static_cast<int>(blockIdx.y) * kPieceRows + warp_index();
  const int y = min(row, size.height - 1);
  int* columns = shared[warp_index()];
  int values[kComponents][kOwnOutputs] = {};
#pragma unroll
  for (int k = 0; k < kComponents; ++k) {
    if (!remix.needs(k)) continue;
    const Resampler& across = remix.across[k > 0];
    const int taps = remix.down[k > 0].count;
    if (taps == 1) {
      resample(ColumnFilter<From, 1>(remix, k, y), across, left, columns, values[k]);
    } else if (taps == Resampler::kWideningTaps) {
      resample(ColumnFilter<From, Resampler::kWideningTaps>(remix, k, y), across, left, columns,
               values[k]);
    } else {
      resample(ColumnFilter<From, Resampler::kMaxTaps>(remix, k, y), across, left, columns,
               values[k]);
    }
  }
  if (row >= size.height) return;

  for (int c = remix.first_output; c < remix.end_output; ++c) {
    To* to = reinterpret_cast<To*>(remix.to.planes[c] + y * remix.to.strides[c]);
#pragma unroll
    for (int i = 0; i < kOwnOutputs; ++i) {
      int64_t sum = remix.biases[c];
#pragma unroll
      for (int k = 0; k < kComponents; ++k) sum += int64_t{remix.weights[c][k]} * values[k][i];
      const int x = left + i * kWarp + lane_index();
      const int sample = static_cast<int>(sum >> remix.shift());
      if (x < size.width) to[x] = inside(sample, 1 << remix.to.format.bit_depth);
    }
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_remix_planes(Stream& stream, const Remix& remix) {
  using namespace gpu;
  const Size size = remix.to.format.plane_size(remix.first_output);
  const dim3 grid(divide_up(size.width, kPieceWidth), divide_up(size.height, kPieceRows));
  with_sample_type(remix.from.format, [&]<class From>(From /*zero*/) {
    with_sample_type(remix.to.format, [&]<class To>(To /*zero*/) {
      GpuStream::of(stream).launch(remix_samples<From, To>, grid, kRemixThreads, remix);
    });
  });
}
