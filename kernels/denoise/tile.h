// The tiles that denoising works in, and what counts as noise in them.
//
// The constants were chosen for PSNR over several clips, and over levels and kinds of noise.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

struct DctTile {
  static constexpr int kSide = 8;
  static constexpr int kArea = kSide * kSide;
  static constexpr int kStep = kSide / 2;
  static constexpr int kFirstShift = 7, kSecondShift = 8;  // With both, the DCT keeps the scale.
  static constexpr int kWindowBits = 8;
  static constexpr int kBands = kArea / 4;

  // This is the integer DCT of H.265. An array of cosines would cost a GPU scratch memory.
  static constexpr int basis(int frequency, int position) {
    const auto cosine = [](int angle) {
      return static_cast<int>(0x12'24'32'40'4B'53'59'40 >> 8 * angle & 0xFF);
    };
    const int angle = frequency * (2 * position + 1) % 32;
    const int folded = angle > 16 ? 32 - angle : angle;
    return folded > 8 ? -cosine(16 - folded) : cosine(folded);
  }
  // The windows of two tiles add up to 16.
  static constexpr int window(int position) {
    return 4 + (8 * std::min(position, 7 - position) + 1) / 3;
  }
  // A band is a square of four coefficients.
  static constexpr int band(int i, int j) { return j / 2 * (kSide / 2) + i / 2; }
};

// Detail comes in clusters of coefficients and noise does not, so a coefficient is judged by a
// weighted sum of the magnitudes around it. The tile's mean takes no part.
struct Surround {
  static constexpr int kOwn = 3;      // The coefficient itself counts this much more.
  static constexpr int kAverage = 2;  // The average of the whole tile counts this much.

  // The weight of a coefficient is that of its offset across times that of its offset down.
  static constexpr int tap(int offset) { return offset > 0 ? 1 : 2; }

  template <class MagnitudeAt>
  static constexpr int sum(const MagnitudeAt& magnitude_at, int total, int i, int j) {
    int sum = kOwn * magnitude_at(i, j) + kAverage * total / DctTile::kArea;
    for (int y = std::max(j - 1, 0); y < std::min(j + 2, +DctTile::kSide); ++y) {
      for (int x = std::max(i - 1, 0); x < std::min(i + 2, +DctTile::kSide); ++x)
        sum += x + y == 0 ? 0 : tap(x - i) * tap(y - j) * magnitude_at(x, y);
    }
    return sum;
  }
};

// A share that is whole for small measures, and falls along a line to nothing.
struct alignas(8) Fade {
  static constexpr int kBits = 5, kWhole = 1 << kBits;
  static constexpr int kSlopeBits = 24;

  // The fall takes up the last `sixteenths` of the way to `end`.
  static constexpr Fade ending_at(int end, int sixteenths) {
    const int span = std::max(divide_up(end * sixteenths, 16), 1);
    return {end, divide_up(kWhole << kSlopeBits, span)};
  }
  constexpr int at(int measure) const {
    return std::min(std::max(end - measure, 0) * slope >> kSlopeBits, +kWhole);
  }

  int32_t end, slope;
};

// The noise of one plane, and the thresholds that follow from it.
struct NoiseLevel {
  static constexpr int kMaxSigma = 64 << (kAlignedBits - 8);
  static constexpr int kPartBits = 10;

  // A mean of more pictures has less noise, so its magnitudes count for more. This line is near the
  // square root of the total weight.
  static constexpr int kCertaintyBase = 20, kWeightPerCertainty = 4;
  static constexpr int certainty(int weight) {
    return kCertaintyBase + weight / kWeightPerCertainty;
  }

  // Fills in what belongs to one coefficient, given the standard deviations of all.
  constexpr void set(int i, int j, const int32_t (&all)[DctTile::kSide][DctTile::kSide],
                     int neighbours, bool has_second_pass) {
    const auto sigma_at = [&](int x, int y) { return all[y][x]; };
    int total = 0;
    for (int k = 0; k < DctTile::kArea; ++k)
      total += sigma_at(k % DctTile::kSide, k / DctTile::kSide);
    sigmas[j][i] = all[j][i];

    const int surround = Surround::sum(sigma_at, total - all[0][0], i, j);
    const int unit = i + j == 0 ? 0 : surround * certainty(Fade::kWhole);
    // The first of two passes leaves some noise to the second, which knows no weights and so goes
    // by the number of neighbours.
    removals[0][j][i] =
        has_second_pass ? Fade::ending_at(unit * 17 / 8, 12) : Fade::ending_at(unit * 5 / 2, 10);
    removals[1][j][i] = Fade::ending_at(unit * 29 / (17 + 4 * neighbours), 16);
    if (i % 2 != 0 || j % 2 != 0) return;

    const int in_band = all[j][i] + all[j][i + 1] + all[j + 1][i] + all[j + 1][i + 1];
    const int part = (in_band << kPartBits) / std::max(total, 1);
    parts[DctTile::band(i, j)] = part;
    // The more of the noise lies in one band, the fewer values decide, and the more their sum
    // varies.
    const int allowance = 102 + 5 * part / 16;
    weights[DctTile::band(i, j)] = Fade::ending_at(in_band * allowance / 32, 7);
  }

  int32_t sigmas[DctTile::kSide][DctTile::kSide];  // They have kAlignedBits.
  uint32_t usable;                                 // It has a bit for each layer.
  // A neighbour's weight in a band fades with the summed magnitudes of its differences there, plus
  // the band's part of those in the whole tile.
  int32_t parts[DctTile::kBands];
  Fade weights[DctTile::kBands];
  // The share of a coefficient that is removed fades with its surround times its certainty.
  // Each pass has its own.
  Fade removals[2][DctTile::kSide][DctTile::kSide];
};

}  // namespace wavebrook
