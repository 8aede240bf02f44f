// Motion-compensated denoising in the DCT of 8x8 tiles, which overlap by half.
//
// A tile takes the mean of its aligned neighbours. Each is weighted, band by band, by whether it
// differs more than noise would. A coefficient of the mean whose surround is then still small is
// taken for noise too, and removed. Only the change is transformed back, so deep samples keep their
// low bits. Luma then has a second pass without neighbours. denoise_reference.cc has the formula.
#pragma once

#include <array>

#include "kernels/denoise/noise.h"

namespace wavebrook {

inline constexpr int kDenoiseReach = (kMaxAligned - 1) / 2;

struct TileMerge {
  static constexpr int kShareBits = 14;
  // A tile's summed differences count only up to this, which keeps products within 32 bits.
  static constexpr int kMaxMiss = 1 << 20;

  // The first lies half outside the plane.
  constexpr Size tiles() const {
    return {divide_up(to.size.width, DctTile::kStep) + 1,
            divide_up(to.size.height, DctTile::kStep) + 1};
  }
  constexpr uint32_t neighbours() const { return pass == 0 ? level->usable : 0; }
  constexpr Fade removal(int i, int j) const { return level->removals[pass][j][i]; }
  // From the windowed sum of four tiles to a change of a sample.
  constexpr int shift() const { return kAlignedBits + DctTile::kWindowBits - to.bit_depth; }

  Layers<int16_t> aligned;
  const NoiseLevel* level;
  AnyPlane from, to;  // They may be the same, and need be aligned only to two samples.
  int pass = 0;       // It is 1 for the second.
};

// Pictures of one format, or the same field of each.
struct DenoiseInput {
  PlaneSet planes[kComponents];  // In the order of NoiseSurvey.
  int earlier;
  Chroma chroma;
};

class Denoiser {
 public:
  // These standard deviations are of white noise, and have kAlignedBits.
  struct Sigmas {
    int luma, chroma;
  };

  // Without sigmas, the noise is measured in each plane of each picture.
  Denoiser(Stream& stream, std::optional<Sigmas> sigmas)
      : stream_(stream), sigmas_(sigmas.value_or(Sigmas{-1, -1})), aligner_(stream, kMaxAligned) {}

  // Queues the work. Planes without rows are passed over.
  Status denoise(const DenoiseInput& from, std::span<const AnyPlane, kComponents> to);
  // Waits for the latest denoise(), and returns the standard deviation of the noise in each of its
  // planes, on the scale of 8-bit samples.
  Result<std::array<double, kComponents>> measured_noise();

 private:
  Status filter_again(const AnyPlane& luma);

  Stream& stream_;
  Sigmas sigmas_;
  Aligner aligner_;
  Buffer tally_, levels_;
};

WB_OPERATION(merge_tiles, void(Stream&, const TileMerge&));

}  // namespace wavebrook
