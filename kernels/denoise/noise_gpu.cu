// A warp measures a block in all layers. Then a warp finds the quartile of each layer, and the
// verdict stays on the device.
#include "kernels/denoise/noise.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kSurveyWarps = 4;

// A lane takes four samples of two rows.
__global__ void __launch_bounds__(kSurveyWarps* kWarp) measure_noise(const NoiseSurvey job) {
  const int column = grid_warp_index();
  if (column >= job.blocks().width) return;
  const int x = column * NoiseSurvey::kBlock + lane_index() % 4 * 4;
  const int y = static_cast<int>(blockIdx.y) * NoiseSurvey::kBlock + lane_index() / 4 * 2;
  const auto load = [&](int layer, int dy) {
    return load_pack<4>(job.aligned[layer].row(y + dy) + x);
  };
  const auto count = [&](int layer, uint32_t own_sum) {
    const int sum = static_cast<int>(warp_sum(own_sum));
    if (lane_index() == 0)
      atomicAdd(&job.histograms[layer * NoiseSurvey::kBins + NoiseSurvey::bin(layer, sum)], 1U);
    return sum;
  };
  const Pack<int16_t, 4> upper = load(0, 0), lower = load(0, 1);
  const auto diagonal = [&](int i) {
    return __sad(upper.at[i] + lower.at[i + 1], upper.at[i + 1] + lower.at[i], 0);
  };
  if (count(0, diagonal(0) + diagonal(2)) == 0) return;
  for (int layer = 1; layer < job.aligned.count; ++layer) {
    const Pack<int16_t, 4> other_upper = load(layer, 0), other_lower = load(layer, 1);
    uint32_t sum = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i)
      sum = __sad(upper.at[i], other_upper.at[i], __sad(lower.at[i], other_lower.at[i], sum));
    count(layer, sum);
  }
}

__global__ void __launch_bounds__(kMaxAligned* kWarp) judge_noise(const NoiseSurvey job) {
  constexpr int kOwnBins = NoiseSurvey::kBins / kWarp;
  __shared__ NoiseSurvey::Summary layers[kMaxAligned];
  const int layer = warp_index();
  auto counts = load_pack<kOwnBins>(job.histograms + thread_index() * kOwnBins);
  store_pack<kOwnBins>(job.histograms + thread_index() * kOwnBins, {});
  const uint32_t zeros = shuffle(counts.at[0], 0);
  if (thread_index() == 0) counts.at[0] = 0;
  uint32_t own = 0;
#pragma unroll
  for (int i = 0; i < kOwnBins; ++i) own += counts.at[i];
  const Scan scan = warp_scan(own);

  // The quartile is the number of bins that end at or below its rank.
  uint32_t through = scan.before, below = 0;
#pragma unroll
  for (int i = 0; i < kOwnBins; ++i) below += (through += counts.at[i]) <= scan.total / 4 ? 1 : 0;
  const uint32_t quartile = warp_sum(below) % NoiseSurvey::kBins;
  if (lane_index() == 0) {
    layers[layer] = {static_cast<int>(scan.total + (layer == 0 ? zeros : 0)),
                     static_cast<int>(zeros), static_cast<int>(quartile)};
  }
  __syncthreads();
  if (thread_index() == 0) *job.level = job.judge(layers);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_survey_noise(Stream& stream, const NoiseSurvey& job) {
  using namespace gpu;
  GpuStream& gpu = GpuStream::of(stream);
  if (const Size blocks = job.blocks(); blocks.area() > 0) {
    gpu.launch(measure_noise, dim3(divide_up(blocks.width, kSurveyWarps), blocks.height),
               kSurveyWarps * kWarp, job);
  }
  gpu.launch(judge_noise, 1, kMaxAligned * kWarp, job);
}
