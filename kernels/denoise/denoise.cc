#include "kernels/denoise/denoise.h"

#include <cmath>

namespace wavebrook {

Status Denoiser::denoise(const DenoiseInput& from, std::span<const AnyPlane, kComponents> to) {
  if (to[0].size.height == 0) return {};
  WB_TRY(stream_.reserve(histograms_, kMaxAligned * NoiseSurvey::kBins * sizeof(uint32_t),
                         Memory::kDevice));
  WB_TRY(stream_.reserve(levels_, kComponents * sizeof(NoiseLevel), Memory::kDevice));
  WB_TRY(aligner_.find_motion(from.planes[0]));
  for (int c = 0; c < kComponents && to[c].size.height > 0; ++c) {
    const Layers<int16_t> aligned = WB_TRY(aligner_.align(from.planes[c], c, from.chroma));
    NoiseLevel* level = levels_.data<NoiseLevel>() + c;
    survey_noise(stream_, {aligned, from.earlier, aligner_.votes(), sigma_.value_or(-1),
                           histograms_.data<uint32_t>(), level});
    merge_tiles(stream_, {aligned, level, from.planes[c].at[0], to[c]});
  }
  return {};
}

Result<std::array<double, kComponents>> Denoiser::measured_noise() {
  NoiseLevel levels[kComponents] = {};
  if (levels_.size() > 0) stream_.copy(levels, levels_.data(), sizeof(levels));
  WB_TRY(stream_.wait());
  std::array<double, kComponents> sigmas{};
  for (int c = 0; c < kComponents; ++c) sigmas[c] = std::ldexp(levels[c].sigma, 8 - kAlignedBits);
  return sigmas;
}

}  // namespace wavebrook
