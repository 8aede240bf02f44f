// Motion-compensated denoising in the DCT of 8x8 tiles, which overlap by half.
//
// A tile takes the mean of its aligned neighbours, each weighted by how well it matches, and only
// in those coefficients where the two differ no more than noise would. What is then still small is
// taken for noise too, and removed. Only the change is transformed back, so deep samples keep their
// low bits. denoise_reference.cc has the formula.
#pragma once

#include <array>

#include "kernels/denoise/noise.h"

namespace wavebrook {

inline constexpr int kDenoiseReach = (kMaxAligned - 1) / 2;

struct DctTile {
  static constexpr int kSide = 8;
  static constexpr int kStep = kSide / 2;
  static constexpr int kFirstShift = 7, kSecondShift = 8;  // With both, the DCT keeps the scale.
  static constexpr int kWindowBits = 6;
  static constexpr int kFullWeight = 16;

  // The integer DCT of H.265.
  static constexpr int basis(int frequency, int position) {
    constexpr int kCosines[] = {64, 89, 83, 75, 64, 50, 36, 18, 0};
    const int angle = frequency * (2 * position + 1) % 32;
    const int folded = angle > 16 ? 32 - angle : angle;
    return folded > 8 ? -kCosines[16 - folded] : kCosines[folded];
  }
  // Those of two tiles add up to 8.
  static constexpr int window(int position) {
    return 3 + (std::min(position, 7 - position) + 1) / 2;
  }
};

// In multiples of sigma, and chosen for PSNR over several clips and levels of noise.
struct Thresholds {
  static constexpr int kSlopeBits = 24;
  static constexpr int kShareBits = 16;

  constexpr explicit Thresholds(int sigma)
      : no_weight_at(141 * sigma),
        weight_span(58 * sigma),
        weight_slope(divide_up(DctTile::kFullWeight << kSlopeBits, std::max(weight_span, 1))),
        temporal(6 * sigma),
        spatial(sigma),
        spatial_per_share(5 * sigma / 2) {}

  // A neighbour's weight falls to zero as its tile's summed differences rise over this span.
  int no_weight_at, weight_span, weight_slope;
  // A coefficient passes whole up to half of a threshold, and fades out from there.
  int temporal;
  // The less of the mean is the tile's own, the less noise is left in it.
  int spatial, spatial_per_share;
};

struct TileMerge {
  // The first lies half outside the plane.
  constexpr Size tiles() const {
    return {divide_up(to.size.width, DctTile::kStep) + 1,
            divide_up(to.size.height, DctTile::kStep) + 1};
  }
  // From the windowed sum of four tiles to a change of a sample.
  constexpr int shift() const { return kAlignedBits + DctTile::kWindowBits - to.bit_depth; }

  Layers<int16_t> aligned;
  const NoiseLevel* level;
  AnyPlane from, to;
};

// Pictures of one format, or the same field of each.
struct DenoiseInput {
  PlaneSet planes[kComponents];  // In the order of NoiseSurvey.
  int earlier;
  Chroma chroma;
};

class Denoiser {
 public:
  // `sigma` has kAlignedBits. Without it, each plane of each picture gets an estimate of its own.
  Denoiser(Stream& stream, std::optional<int> sigma)
      : stream_(stream), sigma_(sigma), aligner_(stream, kMaxAligned) {}

  // Queues the work. Planes without rows are passed over.
  Status denoise(const DenoiseInput& from, std::span<const AnyPlane, kComponents> to);
  // Waits for the latest denoise(), and returns the standard deviation of the noise in each of its
  // planes, on the scale of 8-bit samples.
  Result<std::array<double, kComponents>> measured_noise();

 private:
  Stream& stream_;
  std::optional<int> sigma_;
  Aligner aligner_;
  Buffer histograms_, levels_;
};

WB_OPERATION(merge_tiles, void(Stream&, const TileMerge&));

}  // namespace wavebrook
