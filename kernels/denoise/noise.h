// Measures the noise of a plane in each coefficient of a tile.
//
// A sample of the tiles is compared with two aligned neighbours, a and c. Twice the tile less both
// leaves noise, and whatever the motion does not explain. So only those tiles count in which a and
// c agree best. Their difference is independent of their sum, so that choice favours no weak noise.
#pragma once

#include "kernels/denoise/tile.h"

namespace wavebrook {

struct NoiseSurvey {
  static constexpr int kMaxTiles = 1024;
  static constexpr int kMargin = DctTile::kStep;
  // Tiles are sorted into sets by their brightness, since noise varies with it, and within a set
  // into bins by their mismatch. Those that touch black or white have the last set, since borders
  // and clipped areas have too little noise. Flat tiles are only counted.
  static constexpr int kSets = 5, kClippedSet = kSets - 1;
  static constexpr int kBinsInSet = 128, kFlatBin = kSets * kBinsInSet;

  struct Tally {
    int32_t sums[kFlatBin][DctTile::kArea];  // They add up the magnitudes of coefficients.
    int32_t tiles[kFlatBin + 1];
  };

  // The number of a set's first bins that count, and of the tiles in them.
  struct Choice {
    int bins, tiles;
  };

  static constexpr Size tiles_in(Size plane, int spacing) {
    const auto along = [&](int side) {
      return std::max(side - kMargin - DctTile::kSide - 1 + spacing, 0) / spacing;
    };
    return {along(plane.width), along(plane.height)};
  }
  static constexpr int spacing_for(Size plane) {
    int spacing = DctTile::kSide;
    while (tiles_in(plane, spacing).area() > kMaxTiles) spacing += DctTile::kStep;
    return spacing;
  }
  constexpr Size tiles() const {
    return given_sigma >= 0 ? Size{} : tiles_in(aligned.size(), spacing);
  }

  constexpr int start(int tile) const { return kMargin + tile * spacing; }

  // Returns a bit for each neighbour that lies on this side of any cut.
  constexpr uint32_t usable() const {
    uint32_t layers = 0;
    bool is_beyond_cut = false;
    for (int layer = 1; layer < aligned.count; ++layer) {
      is_beyond_cut = (is_beyond_cut && layer != earlier + 1) || votes[layer] > 0;
      if (!is_beyond_cut) layers |= 1U << layer;
    }
    return layers;
  }

  // Finds a and c, as offsets from the tile's own samples. They are the nearest neighbours that
  // differ from it, since a repeated frame has the same noise. A picture without neighbours is
  // compared with itself, moved across and down.
  struct Pair {
    std::ptrdiff_t a, c;
  };
  template <class Differs>
  constexpr Pair pair(const Differs& differs) const {
    const uint32_t layers = usable();
    if (layers == 0) return {1, aligned.first.stride};
    std::ptrdiff_t first = 0;
    for (int rank = 0; rank < kMaxAligned - 1; ++rank) {
      const bool is_earlier = rank % 2 == 0;
      const int layer = rank / 2 + 1 + (is_earlier ? 0 : earlier);
      if (is_earlier && layer > earlier) continue;
      if ((layers >> layer & 1) == 0 || !differs(layer * aligned.step)) continue;
      if (first != 0) return {first, layer * aligned.step};
      first = layer * aligned.step;
    }
    return {first, first};
  }

  // A border covers a corner of any tile that it touches.
  constexpr int set_of(int left, int top) const {
    constexpr int kBlack = 19 << (kAlignedBits - 8), kWhite = 233 << (kAlignedBits - 8);
    const int across = luma.size.width > aligned.size().width ? 2 : 1;
    const int down = luma.size.height > aligned.size().height ? 2 : 1;
    int sum = 0;
    bool is_clipped = false;
    for (int corner = 0; corner < 4; ++corner) {
      const int x = (left + corner % 2 * (DctTile::kSide - 1)) * across;
      const int y = (top + corner / 2 * (DctTile::kSide - 1)) * down;
      const int sample = luma.row(y)[x];
      sum += sample;
      is_clipped = is_clipped || sample <= kBlack || sample >= kWhite;
    }
    return is_clipped ? kClippedSet : sum / 4 * kClippedSet >> kAlignedBits;
  }

  // `apart` is the sum of |a - c|, and `residue` that of what is measured. The latter decides only
  // where it is far the greater, as for a spot in this picture alone. An octave has 16 bins.
  constexpr int bin(int left, int top, int apart, int residue) const {
    const int mismatch = std::max(apart, residue / 4) / DctTile::kArea + 16;
    const int octave = ceil_log2(mismatch + 1) - 5;
    const int in_set = std::min(16 * (octave - 1) + (mismatch >> octave), kBinsInSet - 1);
    return set_of(left, top) * kBinsInSet + in_set;
  }

  static constexpr int tiles_in_set(int set, const int32_t* tiles) {
    int sum = 0;
    for (int i = 0; i < kBinsInSet; ++i) sum += tiles[set * kBinsInSet + i];
    return sum;
  }

  // Chooses the best eighth of a set's tiles, or more in a small picture.
  constexpr Choice choose(int set, const int32_t* tiles, const int (&in_sets)[kSets]) const {
    constexpr int kMinTiles = 16;
    const int clipped = in_sets[kClippedSet];
    int open = 0;
    for (int other = 0; other < kClippedSet; ++other) open += in_sets[other];
    // In a lone picture, the detail of text or a drawing would pass for noise.
    if (tiles[kFlatBin] > open + clipped && usable() == 0) return {};
    const bool is_all_clipped = clipped > 16 * open;
    if (is_all_clipped != (set == kClippedSet)) return {};
    const int all = std::max(is_all_clipped ? clipped : open, 1);
    const int wanted = in_sets[set] * std::max(all / 8, +kMinTiles) / all;
    Choice choice{};
    while (choice.tiles < wanted && choice.bins < kBinsInSet)
      choice.tiles += tiles[set * kBinsInSet + choice.bins++];
    return choice;
  }

  // Returns the standard deviation of a coefficient, given the sums over the chosen tiles.
  constexpr int sigma(int i, int j, const int32_t* sums, int tiles) const {
    if (given_sigma >= 0) return given_sigma;
    const auto mean = [&](int x, int y) {
      return sums[y * DctTile::kSide + x] / std::max(tiles, 1);
    };
    int found = mean(i, j);
    if (usable() == 0) {
      // Only the finest detail of a lone picture is mostly noise, so the noise is taken for white.
      found = (mean(6, 6) + mean(7, 6) + mean(6, 7) + mean(7, 7)) * 9 / 64;
    } else if (i + j == 0) {
      // Flicker shows in the tiles' means alone, and is no noise.
      found = std::min(found, mean(1, 0) + mean(0, 1));
    }
    // A mean magnitude is 0.8 sigma. The three pictures add up to about 2.25 times the noise of
    // one, since warping smooths two of them.
    return std::min(found * 9 / 16, +NoiseLevel::kMaxSigma);
  }

  constexpr int neighbours() const { return __builtin_popcount(usable()); }

  // Sets the level from a tally in host memory.
  void conclude() const;

  Layers<int16_t> aligned;  // The plane, its earlier neighbours and its later ones, nearest first.
  PlaneView<int16_t> luma;
  int earlier;
  const int32_t* votes;
  int given_sigma;  // It is negative if the noise is to be measured.
  Tally* tally;     // It is zero at first, and is left to the surveys.
  NoiseLevel* level;
  bool has_second_pass;
  int spacing = spacing_for(aligned.size());
};

WB_OPERATION(survey_noise, void(Stream&, const NoiseSurvey&));

}  // namespace wavebrook
