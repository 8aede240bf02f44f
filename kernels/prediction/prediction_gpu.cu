// A thread gathers one sample from the blocks that cover it, of which there are at most four.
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

__device__ int displaced(const PredictionJob& job, const Motion& motion, int reference, int x,
                         int y) {
  const PredictionRules& rules = job.rules;
  const Vector vector =
      motion.is_global ? rules.global[reference].at(x, y) : motion.vector(reference);
  const Fetch fetch(job.references[reference], x, y, vector, rules.grid, rules.precision);
  int sum = 8;
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) sum += fetch.weight(corner) * *fetch.corners[corner];
  return (sum >> 4) - 128;
}

__device__ int block_value(const PredictionJob& job, const Motion& motion, int x, int y) {
  if (motion.references == 0) {
    return job.component == 0 ? motion.dc[0] : job.component == 1 ? motion.dc[1] : motion.dc[2];
  }
  const PredictionRules& rules = job.rules;
  const int first = displaced(job, motion, motion.uses(0) ? 0 : 1, x, y);
  const int second = motion.references == 3 ? displaced(job, motion, 1, x, y) : first;
  return (first * rules.weights[0] + second * rules.weights[1] + (1 << rules.weight_bits) / 2) >>
         rules.weight_bits;
}

// The last block that covers a position. The one before it has the rest of the weight.
struct Cover {
  __device__ Cover(const BlockAxis& axis, int position)
      : block(min((position - axis.start(0)) / axis.separation, axis.blocks - 1)),
        weight(axis.weight(block, 1, position - axis.start(block))) {}

  int block, weight;
};

__global__ void __launch_bounds__(Single::kThreads)
    predict_samples(WB_GRID_CONSTANT const PredictionJob job) {
  if (Single::is_outside(job.prediction.size)) return;
  const int x = Single::left();
  const int y = Single::top();
  const Cover across(job.rules.grid.across, x);
  const Cover down(job.rules.grid.down, y);
  const Motion* last = job.blocks.row(down.block) + across.block;
  const Motion own = *last;
  const int own_value = block_value(job, own, x, y);
  int sum = 32 + kFullWeight * kFullWeight * own_value;
  for (int back = 1; back < 4; ++back) {
    const int weight = (back % 2 == 0 ? across.weight : kFullWeight - across.weight) *
                       (back < 2 ? down.weight : kFullWeight - down.weight);
    if (weight == 0) continue;
    const Motion other = last[-(back / 2 * job.blocks.stride + back % 2)];
    if (!other.is_like(own)) sum += weight * (block_value(job, other, x, y) - own_value);
  }
  job.prediction.row(y)[x] = min(max((sum >> 6) + 128, INT16_MIN), INT16_MAX);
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
  using namespace gpu;
  GpuStream::of(stream).launch(predict_samples, Single::grid(job.prediction.size), Single::kThreads,
                               job);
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
