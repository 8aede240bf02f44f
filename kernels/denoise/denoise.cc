#include "kernels/denoise/denoise.h"

#include <cmath>

namespace wavebrook {

void NoiseSurvey::conclude() const {
  constexpr Size kTile = {DctTile::kSide, DctTile::kSide};
  int in_sets[kSets];
  for (int set = 0; set < kSets; ++set) in_sets[set] = tiles_in_set(set, tally->tiles);
  int32_t sums[DctTile::kArea] = {};
  int chosen = 0;
  for (int set = 0; set < kSets; ++set) {
    const Choice choice = choose(set, tally->tiles, in_sets);
    chosen += choice.tiles;
    for (int i = 0; i < choice.bins; ++i) {
      for (int k = 0; k < DctTile::kArea; ++k) sums[k] += tally->sums[set * kBinsInSet + i][k];
    }
  }
  int32_t sigmas[DctTile::kSide][DctTile::kSide];
  for_each_position(kTile, [&](int i, int j) { sigmas[j][i] = sigma(i, j, sums, chosen); });
  for_each_position(kTile,
                    [&](int i, int j) { level->set(i, j, sigmas, neighbours(), has_second_pass); });
  level->usable = usable();
}

Status Denoiser::denoise(const DenoiseInput& from, std::span<const AnyPlane, kComponents> to) {
  if (to[0].size.height == 0) return {};
  WB_TRY(stream_.reserve(tally_, sizeof(NoiseSurvey::Tally), Memory::kDevice));
  WB_TRY(stream_.reserve(levels_, kComponents * sizeof(NoiseLevel), Memory::kDevice));
  WB_TRY(aligner_.find_motion(from.planes[0]));
  PlaneView<int16_t> luma;
  for (int c = 0; c < kComponents && to[c].size.height > 0; ++c) {
    const Layers<int16_t> aligned = WB_TRY(aligner_.align(from.planes[c], c, from.chroma));
    NoiseLevel* level = levels_.data<NoiseLevel>() + c;
    if (c == 0) luma = aligned[0];
    const int given = c == 0 ? sigmas_.luma : sigmas_.chroma;
    survey_noise(stream_, {aligned, luma, from.earlier, aligner_.votes(), given,
                           tally_.data<NoiseSurvey::Tally>(), level, c == 0});
    merge_tiles(stream_, {aligned, level, from.planes[c].at[0], to[c]});
  }
  // Chroma would gain too little for the time.
  return filter_again(to[0]);
}

// Leaving out a rim of half a step puts the tiles between those of the first pass.
Status Denoiser::filter_again(const AnyPlane& luma) {
  constexpr int kRim = DctTile::kStep / 2;
  AnyPlane inner = luma;
  inner.size = {luma.size.width - 2 * kRim, luma.size.height - 2 * kRim};
  if (inner.size.width <= 0 || inner.size.height <= 0) return {};
  inner.data += kRim * (luma.stride + luma.sample_bytes());
  Layers<int16_t> widened = WB_TRY(aligner_.align({{luma}, 1}, 0, Chroma::k444));
  widened.first.data = widened[0].row(kRim) + kRim;
  merge_tiles(stream_, {widened, levels_.data<NoiseLevel>(), inner, inner, /*pass=*/1});
  return {};
}

Result<std::array<double, kComponents>> Denoiser::measured_noise() {
  NoiseLevel levels[kComponents] = {};
  if (levels_.size() > 0) stream_.copy(levels, levels_.data(), sizeof(levels));
  WB_TRY(stream_.wait());
  std::array<double, kComponents> sigmas{};
  for (int c = 0; c < kComponents; ++c) {
    double power = 0;
    for_each_position({DctTile::kSide, DctTile::kSide}, [&](int i, int j) {
      power += levels[c].sigmas[j][i] * levels[c].sigmas[j][i];
    });
    sigmas[c] = std::ldexp(std::sqrt(power / DctTile::kArea), 8 - kAlignedBits);
  }
  return sigmas;
}

}  // namespace wavebrook
