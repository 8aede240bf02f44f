#include <array>
#include <cstdlib>
#include <vector>

#include "kernels/denoise/denoise.h"

namespace wavebrook {
namespace {

int block_measure(const Layers<int16_t>& aligned, int layer, int column, int row) {
  constexpr int kBlock = NoiseSurvey::kBlock;
  const auto at = [&](int of, int i, int j) {
    return aligned[of].row(row * kBlock + j)[column * kBlock + i];
  };
  int sum = 0;
  for_each_position({kBlock, kBlock}, [&](int i, int j) {
    if (layer > 0) {
      sum += std::abs(at(layer, i, j) - at(0, i, j));
    } else if (i % 2 == 0 && j % 2 == 0) {
      sum += std::abs(at(0, i, j) - at(0, i + 1, j) - at(0, i, j + 1) + at(0, i + 1, j + 1));
    }
  });
  return sum;
}

using TileValues = std::array<std::array<int, DctTile::kSide>, DctTile::kSide>;

template <class ValueAt>
TileValues tile_with(ValueAt value_at) {
  TileValues tile;
  for_each_position({DctTile::kSide, DctTile::kSide},
                    [&](int i, int j) { tile[j][i] = value_at(i, j); });
  return tile;
}

// Along the rows, and then down the columns.
TileValues transformed(const TileValues& tile, bool is_inverse) {
  const auto pass = [&](const TileValues& from, int shift) {
    return tile_with([&](int line, int out) {
      int sum = 1 << (shift - 1);
      for (int in = 0; in < DctTile::kSide; ++in)
        sum += from[line][in] * (is_inverse ? DctTile::basis(in, out) : DctTile::basis(out, in));
      return sum >> shift;
    });
  };
  return pass(pass(tile, DctTile::kFirstShift), DctTile::kSecondShift);
}

int noise_in(int coefficient, int threshold) {
  const int most = std::max(threshold - std::abs(coefficient), 0);
  return std::clamp(coefficient, -most, most);
}

TileValues change_of_tile(const TileMerge& job, int left, int top) {
  const Thresholds limits(job.level->sigma);
  const auto at = [&](int layer, int i, int j) {
    return job.aligned[layer].row(top + j)[left + i];
  };
  TileValues pull{};
  int total = DctTile::kFullWeight;
  for (int layer = 1; layer < job.aligned.count; ++layer) {
    if ((job.level->usable >> layer & 1) == 0) continue;
    int miss = 0;
    const TileValues differences = transformed(tile_with([&](int i, int j) {
                                                 miss += std::abs(at(layer, i, j) - at(0, i, j));
                                                 return at(layer, i, j) - at(0, i, j);
                                               }),
                                               false);
    const int weight =
        std::clamp(limits.no_weight_at - miss, 0, limits.weight_span) * limits.weight_slope >>
        Thresholds::kSlopeBits;
    total += weight;
    pull = tile_with([&](int i, int j) {
      return pull[j][i] + weight * noise_in(differences[j][i], limits.temporal);
    });
  }

  constexpr int kOne = 1 << Thresholds::kShareBits;
  const int share = kOne / total;
  const int spatial =
      limits.spatial + limits.spatial_per_share * DctTile::kFullWeight * share / kOne;
  const TileValues own = transformed(tile_with([&](int i, int j) { return at(0, i, j); }), false);
  return transformed(tile_with([&](int i, int j) {
                       const int change = (pull[j][i] * share + kOne / 2) >> Thresholds::kShareBits;
                       return i == 0 && j == 0 ? change
                                               : change - noise_in(own[j][i] + change, spatial);
                     }),
                     true);
}

}  // namespace

void reference_survey_noise(Stream& /*stream*/, const NoiseSurvey& job) {
  NoiseSurvey::Summary layers[kMaxAligned] = {};
  for (int layer = 0; layer < job.aligned.count; ++layer) {
    std::vector<int> bins;
    for_each_position(job.blocks(), [&](int column, int row) {
      if (layer == 0 || block_measure(job.aligned, 0, column, row) > 0)
        bins.push_back(NoiseSurvey::bin(layer, block_measure(job.aligned, layer, column, row)));
    });
    layers[layer].blocks = static_cast<int>(bins.size());
    layers[layer].zeros = static_cast<int>(std::count(bins.begin(), bins.end(), 0));
    if (layer == 0) std::erase(bins, 0);
    std::sort(bins.begin(), bins.end());
    layers[layer].quartile = bins.empty() ? 0 : bins[bins.size() / 4];
  }
  *job.level = job.judge(layers);
}

void reference_merge_tiles(Stream& /*stream*/, const TileMerge& job) {
  const Size tiles = job.tiles();
  std::vector<TileValues> changes(tiles.area());
  for_each_position_in_parallel(tiles, [&](int column, int row) {
    changes[row * tiles.width + column] =
        change_of_tile(job, (column - 1) * DctTile::kStep, (row - 1) * DctTile::kStep);
  });
  for_each_position_in_parallel(job.to.size, [&](int x, int y) {
    int sum = 1 << (job.shift() - 1);
    for_each_position({2, 2}, [&](int across, int down) {
      const int i = x % DctTile::kStep + (1 - across) * DctTile::kStep;
      const int j = y % DctTile::kStep + (1 - down) * DctTile::kStep;
      sum += DctTile::window(i) * DctTile::window(j) *
             changes[(y / DctTile::kStep + down) * tiles.width + x / DctTile::kStep + across][j][i];
    });
    job.to.set_sample(
        x, y,
        std::clamp(job.from.clamped(x, y) + (sum >> job.shift()), 0, (1 << job.to.bit_depth) - 1));
  });
}

}  // namespace wavebrook
