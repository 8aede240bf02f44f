#include <array>
#include <cstdlib>
#include <vector>

#include "kernels/denoise/denoise.h"

namespace wavebrook {
namespace {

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

TileValues magnitudes_of(const TileValues& tile) {
  return tile_with([&](int i, int j) { return std::abs(tile[j][i]); });
}

int sum_of(const TileValues& tile) {
  int sum = 0;
  for_each_position({DctTile::kSide, DctTile::kSide}, [&](int i, int j) { sum += tile[j][i]; });
  return sum;
}

void tally_tile(const NoiseSurvey& job, int left, int top, NoiseSurvey::Tally& tally) {
  const auto tile_at = [&](std::ptrdiff_t offset) {
    return tile_with([&](int i, int j) { return job.aligned[0].row(top + j)[left + i + offset]; });
  };
  const TileValues own = tile_at(0);
  if (own == tile_with([&](int /*i*/, int /*j*/) { return own[0][0]; })) {
    ++tally.tiles[NoiseSurvey::kFlatBin];
    return;
  }
  const NoiseSurvey::Pair pair = job.pair([&](std::ptrdiff_t at) { return tile_at(at) != own; });
  const TileValues a = tile_at(pair.a), c = tile_at(pair.c);
  const TileValues apart = tile_with([&](int i, int j) { return a[j][i] - c[j][i]; });
  const TileValues residue =
      tile_with([&](int i, int j) { return 2 * own[j][i] - a[j][i] - c[j][i]; });
  const int bin = job.bin(left, top, sum_of(magnitudes_of(apart)), sum_of(magnitudes_of(residue)));
  const TileValues magnitudes = magnitudes_of(transformed(residue, false));
  ++tally.tiles[bin];
  for (int k = 0; k < DctTile::kArea; ++k)
    tally.sums[bin][k] += magnitudes[k / DctTile::kSide][k % DctTile::kSide];
}

// Returns a neighbour's weight for each coefficient.
TileValues weights_of(const TileValues& differences, const NoiseLevel& level) {
  const TileValues misses = magnitudes_of(differences);
  // A repeated frame has the same noise, and so adds no more than one that does not match.
  const int sum = sum_of(misses);
  const int miss = sum == 0 ? TileMerge::kMaxMiss : std::min(sum, TileMerge::kMaxMiss);
  int in_bands[DctTile::kBands] = {};
  for_each_position({DctTile::kSide, DctTile::kSide},
                    [&](int i, int j) { in_bands[DctTile::band(i, j)] += misses[j][i]; });
  return tile_with([&](int i, int j) {
    const int band = DctTile::band(i, j);
    const int part = miss * level.parts[band] >> NoiseLevel::kPartBits;
    return level.weights[band].at(in_bands[band] + part);
  });
}

int rounded(int value, int bits) { return (value + (1 << (bits - 1))) >> bits; }

TileValues change_of_tile(const TileMerge& job, int left, int top) {
  const NoiseLevel& level = *job.level;
  const auto at = [&](int layer, int i, int j) {
    return job.aligned[layer].row(top + j)[left + i];
  };
  TileValues pull{};
  TileValues totals = tile_with([](int /*i*/, int /*j*/) { return Fade::kWhole; });
  for (int layer = 1; layer < job.aligned.count; ++layer) {
    if ((job.neighbours() >> layer & 1) == 0) continue;
    const TileValues differences =
        transformed(tile_with([&](int i, int j) { return at(layer, i, j) - at(0, i, j); }), false);
    const TileValues weights = weights_of(differences, level);
    totals = tile_with([&](int i, int j) { return totals[j][i] + weights[j][i]; });
    pull = tile_with([&](int i, int j) { return pull[j][i] + weights[j][i] * differences[j][i]; });
  }

  const TileValues own = transformed(tile_with([&](int i, int j) { return at(0, i, j); }), false);
  const TileValues mean = tile_with([&](int i, int j) {
    const int share = (1 << TileMerge::kShareBits) / totals[j][i];
    return own[j][i] + rounded(pull[j][i] * share, TileMerge::kShareBits);
  });
  const auto magnitude_at = [&](int i, int j) { return std::abs(mean[j][i]); };
  const int detail = sum_of(magnitudes_of(mean)) - magnitude_at(0, 0);
  const TileValues change = tile_with([&](int i, int j) {
    const int surround = Surround::sum(magnitude_at, detail, i, j);
    const int removal = job.removal(i, j).at(surround * NoiseLevel::certainty(totals[j][i]));
    return mean[j][i] - rounded(mean[j][i] * removal, Fade::kBits) - own[j][i];
  });
  return transformed(change, true);
}

}  // namespace

void reference_survey_noise(Stream& /*stream*/, const NoiseSurvey& job) {
  *job.tally = {};
  for_each_position(job.tiles(), [&](int column, int row) {
    tally_tile(job, job.start(column), job.start(row), *job.tally);
  });
  job.conclude();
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
