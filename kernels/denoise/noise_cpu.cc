// A 32-bit lane holds two neighbouring samples.
#include <numeric>

#include "kernels/denoise/noise.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/denoise/noise_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Against `other`, or without it the diagonal detail.
HWY_INLINE int measure_noise_block(const int16_t* own, const int16_t* other,
                                   std::ptrdiff_t stride) {
  using D = hn::CappedTag<int16_t, NoiseSurvey::kBlock>;
  const hn::Repartition<int32_t, D> pairs;
  auto sum = hn::Zero(pairs);
  for (int y = 0; y < NoiseSurvey::kBlock; y += other != nullptr ? 1 : 2) {
    for (int x = 0; x < NoiseSurvey::kBlock; x += kLanesOf<D>) {
      const int16_t* compared = other != nullptr ? other : own + stride;
      const auto both = hn::BitCast(
          pairs, hn::LoadU(D(), own + y * stride + x) - hn::LoadU(D(), compared + y * stride + x));
      const auto first = hn::ShiftRight<16>(hn::ShiftLeft<16>(both));
      const auto second = hn::ShiftRight<16>(both);
      sum += other != nullptr ? hn::Abs(first) + hn::Abs(second) : hn::Abs(first - second);
    }
  }
  return hn::GetLane(hn::SumOfLanes(pairs, sum));
}

void survey_noise_strip(const NoiseSurvey& job, int top, int bottom, uint32_t* histograms) {
  const std::ptrdiff_t stride = job.aligned.first.stride;
  for (int row = top; row < bottom; ++row) {
    for (int column = 0; column < job.blocks().width; ++column) {
      const int16_t* own =
          job.aligned[0].row(row * NoiseSurvey::kBlock) + column * NoiseSurvey::kBlock;
      const int detail = measure_noise_block(own, nullptr, stride);
      ++histograms[NoiseSurvey::bin(0, detail)];
      for (int layer = 1; layer < job.aligned.count && detail > 0; ++layer) {
        const int miss = measure_noise_block(own, own + layer * job.aligned.step, stride);
        ++histograms[layer * NoiseSurvey::kBins + NoiseSurvey::bin(layer, miss)];
      }
    }
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <mutex>

namespace wavebrook::cpu {

HWY_EXPORT(survey_noise_strip);

static NoiseSurvey::Summary summarise(std::span<const uint32_t> histogram, int first_bin) {
  const int blocks = static_cast<int>(std::accumulate(histogram.begin(), histogram.end(), 0U));
  const int zeros = static_cast<int>(histogram[0]);
  int rank = (blocks - first_bin * zeros) / 4;
  for (int bin = first_bin; bin < NoiseSurvey::kBins; ++bin) {
    rank -= static_cast<int>(histogram[bin]);
    if (rank < 0) return {blocks, zeros, bin};
  }
  return {blocks, zeros, 0};
}

}  // namespace wavebrook::cpu

void wavebrook::cpu_survey_noise(Stream& /*stream*/, const NoiseSurvey& job) {
  using namespace cpu;
  constexpr int kBins = NoiseSurvey::kBins;
  const std::span all(job.histograms, kMaxAligned * kBins);
  std::fill(all.begin(), all.end(), 0);
  std::mutex mutex;
  for_each_strip(job.blocks().height, 1, [&](int top, int bottom) {
    std::vector<uint32_t> own(all.size());
    HWY_DYNAMIC_DISPATCH(survey_noise_strip)(job, top, bottom, own.data());
    const std::lock_guard lock(mutex);
    std::transform(own.begin(), own.end(), all.begin(), all.begin(), std::plus());
  });
  NoiseSurvey::Summary layers[kMaxAligned];
  for (int layer = 0; layer < kMaxAligned; ++layer)
    layers[layer] = summarise(all.subspan(layer * kBins, kBins), layer == 0 ? 1 : 0);
  *job.level = job.judge(layers);
}
#endif
