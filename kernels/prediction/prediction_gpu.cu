// A thread gathers a small square of samples from the blocks that cover it.
#include "kernels/prediction/fetch.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using Single = Patches<1, 1>;
constexpr int kMargin = HalfSamples::kMargin;

constexpr Size with_margins(Size size) {
  return {size.width + 2 * kMargin, size.height + 2 * kMargin};
}

// Halfway from position `at` of a line to the next.
template <class SampleAt>
__device__ uint8_t half_sample(int at, int extent, SampleAt sample_at) {
  if (at < 0 || at >= extent - 1) return sample_at(at);
  int sum = 16;
#pragma unroll
  for (int i = 0; i < kHalfSampleTaps; ++i)
    sum += half_sample_tap(i) * (sample_at(at - i) + sample_at(at + 1 + i));
  return inside(sum >> 5, 256);
}

__global__ void __launch_bounds__(Single::kThreads)
    double_down(PlaneView<uint8_t> from, HalfSamples to) {
  if (Single::is_outside(with_margins(to.size))) return;
  const int x = Single::left() - kMargin;
  const int y = Single::top() - kMargin;
  const auto sample_at = [&](int row) {
    return clamped_row(from, row)[inside(x, from.size.width)];
  };
  const uint8_t whole = sample_at(y);
  to.phase(2).row(y)[x] = half_sample(y, from.size.height, sample_at);
  to.phase(0).row(y)[x] = whole;
}

__global__ void __launch_bounds__(Single::kThreads) double_across(HalfSamples planes) {
  if (Single::is_outside(with_margins(planes.size))) return;
  const int x = Single::left() - kMargin;
  const int y = Single::top() - kMargin;
  const auto half_of = [&](int phase) {
    return half_sample(x, planes.size.width,
                       [row = planes.phase(phase).row(y)](int i) { return row[i]; });
  };
  const uint8_t upper = half_of(0);
  planes.phase(3).row(y)[x] = half_of(2);
  planes.phase(1).row(y)[x] = upper;
}

template <int kSide>
using Square = Pack<int, kSide * kSide>;

template <int kSide>
__device__ Square<kSide> displaced(const PredictionJob& job, const Motion& motion, int reference,
                                   int x, int y) {
  const PredictionRules& rules = job.rules;
  const Vector vector =
      kSide == 1 && motion.is_global ? rules.global[reference].at(x, y) : motion.vector(reference);
  const HalfSamples& plane = job.references[reference];
  const Fetch fetch(plane, x, y, vector, rules.grid, rules.precision);
  Square<kSide> values;
#pragma unroll
  for (int k = 0; k < kSide * kSide; ++k) {
    int sum = 8;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner)
      sum += fetch.weight(corner) *
             __ldg(fetch.corners[corner] + k / kSide * plane.stride + k % kSide);
    values.at[k] = (sum >> 4) - 128;
  }
  return values;
}

template <int kSide>
__device__ Square<kSide> block_values(const PredictionJob& job, const Motion& motion, int x,
                                      int y) {
  Square<kSide> values;
  if (motion.references == 0) {
    const int dc = (job.component == 0) * motion.dc[0] + (job.component == 1) * motion.dc[1] +
                   (job.component == 2) * motion.dc[2];
#pragma unroll
    for (int& value : values.at) value = dc;
    return values;
  }
  const PredictionRules& rules = job.rules;
  const Square<kSide> first = displaced<kSide>(job, motion, motion.uses(0) ? 0 : 1, x, y);
  values = first;
  if (motion.references == 3) values = displaced<kSide>(job, motion, 1, x, y);
#pragma unroll
  for (int k = 0; k < kSide * kSide; ++k) {
    values.at[k] = (first.at[k] * rules.weights[0] + values.at[k] * rules.weights[1] +
                    (1 << rules.weight_bits) / 2) >>
                   rules.weight_bits;
  }
  return values;
}

// The blocks that cover a run of positions.
template <int kSide>
struct Cover {
  __device__ Cover(const BlockAxis& along, int from)
      : axis(along),
        position(from),
        first(max(from - axis.start(0) - axis.overlap(), 0) / axis.separation),
        last(min((from + kSide - 1 - axis.start(0)) / axis.separation, axis.blocks - 1)) {}

  __device__ Pack<int, kSide> weights(int block) const {
    Pack<int, kSide> weights;
#pragma unroll
    for (int i = 0; i < kSide; ++i) {
      const int within = position + i - axis.start(block);
      weights.at[i] = within < 0 ? 0 : axis.weight(block, 1, within);
    }
    return weights;
  }

  BlockAxis axis;
  int position, first, last;
};

template <int kSide>
__global__ void __launch_bounds__(Single::kThreads)
    predict_squares(WB_GRID_CONSTANT const PredictionJob job) {
  using Patch = Patches<kSide, kSide>;
  if (Patch::is_outside(job.prediction.size)) return;
  const int x = Patch::left();
  const int y = Patch::top();
  const Cover<kSide> across(job.rules.grid.across, x), down(job.rules.grid.down, y);
  Square<kSide> sums{};
  for (int column = across.first; column <= across.last; ++column) {
    const Pack<int, kSide> of_columns = across.weights(column);
    for (int row = down.first; row <= down.last; ++row) {
      const Pack<int, kSide> of_rows = down.weights(row);
      const Motion motion = job.blocks.row(row)[column];
      const Square<kSide> values = block_values<kSide>(job, motion, x, y);
#pragma unroll
      for (int k = 0; k < kSide * kSide; ++k)
        sums.at[k] += of_columns.at[k % kSide] * of_rows.at[k / kSide] * values.at[k];
    }
  }
#pragma unroll
  for (int j = 0; j < kSide; ++j) {
    Pack<int16_t, kSide> samples;
#pragma unroll
    for (int i = 0; i < kSide; ++i)
      samples.at[i] = min(max(((sums.at[j * kSide + i] + 32) >> 6) + 128, INT16_MIN), INT16_MAX);
    store_inside(job.prediction, x, y + j, samples);
  }
}

template <int kSide>
void predict(Stream& stream, const PredictionJob& job) {
  using Patch = Patches<kSide, kSide>;
  GpuStream::of(stream).launch(predict_squares<kSide>, Patch::grid(job.prediction.size),
                               Patch::kThreads, job);
}

constexpr int kRun = 8;
using Run = Patches<kRun, 1>;

template <bool kSubtracts>
__global__ void __launch_bounds__(Run::kThreads) combine_runs(const ResidualJob job) {
  if (Run::is_outside(job.samples.size)) return;
  const int x = Run::left();
  const int y = Run::top();
  const auto prediction = load_pack<kRun>(job.prediction.row(y) + x);
  if constexpr (kSubtracts) {
    const auto samples = load_pack<kRun>(job.samples.row(y) + x);
    Pack<uint16_t, kRun> residual;
#pragma unroll
    for (int i = 0; i < kRun; ++i)
      residual.at[i] = samples.at[i] - prediction.at[i] + kResidualZero;
    store_inside(job.residual, x, y, residual);
  } else {
    const bool has_residual = job.residual.data != nullptr;
    const auto residual =
        has_residual ? load_pack<kRun>(job.residual.row(y) + x) : Pack<uint16_t, kRun>{};
    Pack<uint8_t, kRun> samples;
#pragma unroll
    for (int i = 0; i < kRun; ++i)
      samples.at[i] = inside(prediction.at[i] + residual.at[i] - has_residual * kResidualZero, 256);
    store_inside(job.samples, x, y, samples);
  }
}

__global__ void __launch_bounds__(Run::kThreads) pull_runs(const PullJob job) {
  if (Run::is_outside(job.source.size)) return;
  const int x = Run::left();
  const int y = Run::top();
  const auto prediction = load_pack<kRun>(job.prediction.row(y) + x);
  auto samples = load_pack<kRun>(job.source.row(y) + x);
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    const int distance = samples.at[i] - prediction.at[i];
    const int pull = min(max(job.reach - abs(distance), 0), 8 * abs(distance));
    samples.at[i] -= ((distance < 0 ? -pull : pull) + 8) >> 4;
  }
  store_inside(job.filtered, x, y, samples);
}

template <bool kSubtracts>
void combine(Stream& stream, const ResidualJob& job) {
  GpuStream::of(stream).launch(combine_runs<kSubtracts>, Run::grid(job.samples.size), Run::kThreads,
                               job);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_upsample(Stream& stream, PlaneView<uint8_t> from, const HalfSamples& to) {
  using namespace gpu;
  const dim3 grid = Single::grid(with_margins(to.size));
  GpuStream::of(stream).launch(double_down, grid, Single::kThreads, from, to);
  GpuStream::of(stream).launch(double_across, grid, Single::kThreads, to);
}

void wavebrook::gpu_predict_obmc(Stream& stream, const PredictionJob& job) {
  // Global motion gives each sample a vector of its own.
  if (job.rules.has_global) return gpu::predict<1>(stream, job);
  gpu::predict<4>(stream, job);
}

void wavebrook::gpu_subtract_obmc(Stream& stream, const ResidualJob& job) {
  gpu::combine<true>(stream, job);
}

void wavebrook::gpu_pull_towards_obmc(Stream& stream, const PullJob& job) {
  using namespace gpu;
  GpuStream::of(stream).launch(pull_runs, Run::grid(job.source.size), Run::kThreads, job);
}

void wavebrook::gpu_add_obmc(Stream& stream, const ResidualJob& job) {
  gpu::combine<false>(stream, job);
}
