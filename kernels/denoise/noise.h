// How noisy a plane is, and which of its aligned neighbours can help.
//
// Each whole block is measured against each neighbour, and by its own finest diagonal detail.
// Motion and texture only ever add to either, so the lower quartile over the blocks counts.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

struct NoiseLevel {
  int32_t sigma;    // With kAlignedBits.
  uint32_t usable;  // A bit for each layer.
};

struct NoiseSurvey {
  static constexpr int kBlock = 16;
  static constexpr int kBins = 512;
  static constexpr int kSigmaPerBin = 8;
  static constexpr int kMaxSigma = kBins * kSigmaPerBin;
  // The noise of tapes and codecs has little of the finest detail, but it has some.
  static constexpr int kMaxOverSpatial = 3;

  // For layer 0 the sum is of |a - b - c + d| over the squares of four samples, and for the others
  // of the differences from layer 0. The divisors make both the sigma of white noise. Only a sum of
  // zero is in bin 0.
  static constexpr int bin(int layer, int sum) {
    return std::min(divide_up(sum, (layer == 0 ? 96 : 256) * kSigmaPerBin), kBins - 1);
  }

  // A flat block, such as one of a black bar, counts only in layer 0, and not for its quartile.
  struct Summary {
    int blocks, zeros;
    int quartile;  // The first bin up to which more than a quarter of the blocks lie, or 0.
  };

  constexpr Size blocks() const {
    return {aligned.size().width / kBlock, aligned.size().height / kBlock};
  }

  constexpr NoiseLevel judge(const Summary* layers) const {
    NoiseLevel found{0, 0};
    int temporal = kBins;
    bool has_twin = false, is_beyond_cut = false;
    for (int layer = 1; layer < aligned.count; ++layer) {
      is_beyond_cut = (is_beyond_cut && layer != earlier + 1) || votes[layer] > 0;
      if (is_beyond_cut) continue;
      // A repeated frame has the same noise.
      const bool is_twin = layers[layer].blocks > 0 && layers[layer].zeros == layers[layer].blocks;
      has_twin = has_twin || is_twin;
      if (is_twin) continue;
      found.usable |= 1U << layer;
      temporal = std::min(temporal, layers[layer].quartile);
    }
    const bool is_drawn = 2 * layers[0].zeros > layers[0].blocks;
    const int alone = has_twin || is_drawn ? 0 : layers[0].quartile;
    const int bin =
        found.usable == 0 ? alone : std::min(temporal, kMaxOverSpatial * layers[0].quartile);
    found.sigma = given_sigma >= 0 ? given_sigma : kSigmaPerBin * bin;
    return found;
  }

  Layers<int16_t> aligned;  // The plane, its earlier neighbours and its later ones, nearest first.
  int earlier;
  const int32_t* votes;
  int given_sigma;  // Or negative.
  uint32_t*
      histograms;  // It has kMaxAligned * kBins, is zero at first, and is left to the surveys.
  NoiseLevel* level;
};

WB_OPERATION(survey_noise, void(Stream&, const NoiseSurvey&));

}  // namespace wavebrook
