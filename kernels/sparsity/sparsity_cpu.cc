// Each lane of a vector has a tile of its own, so lifting across is the same as lifting down.
#include <numeric>
#include <vector>

#include "kernels/runtime/plane.h"
#include "kernels/sparsity/sparsity.h"
#include "kernels/wavelet/rows_cpu.h"

namespace wavebrook::sparsity {
namespace {

constexpr int kTogether = 16;
// One position of each of the tiles.
struct alignas(64) Lanes {
  int32_t at[kTogether];
};
using Tiles = std::vector<Lanes>;

template <class Sample>
void gather(const PictureView& picture, Tile tile, int lane, Tiles& tiles) {
  const PlaneView<Sample> plane = picture.plane<Sample>(tile.component);
  const int most = (1 << picture.format.bit_depth) - 1;
  const auto row_at = [&](int y) {
    return plane.row(std::min(tile.top + y, plane.size.height - 1));
  };
  for (int y = 0; y < kTileSide; ++y) __builtin_prefetch(row_at(y) + tile.left);
  for (int y = 0; y < kTileSide; ++y) {
    const Sample* row = row_at(y);
    for (int x = 0; x < kTileSide; ++x)
      tiles[y * kTileSide + x].at[lane] =
          std::min<int>(row[std::min(tile.left + x, plane.size.width - 1)], most);
  }
}

// Lifts down a square of `side` rows, which stay interleaved.
void lift_down(Wavelet wavelet, int side, Lanes* square) {
  const WaveletFilter filter = filter_of(wavelet);
  const cpu::RowLifting<int32_t> lifting = cpu::analysis_rows(wavelet).lift;
  const auto row = [&](Half half, int pair) {
    return square[(2L * std::clamp(pair, 0, side / 2 - 1) + static_cast<int>(half)) * side].at;
  };
  for (int index = 0; index < filter.step_count; ++index) {
    const LiftingStep step = filter.step(Direction::kAnalysis, index);
    for (int pair = 0; pair < side / 2; ++pair) {
      const int32_t* sources[kMaxTaps];
      for (int i = 0; i < step.count; ++i)
        sources[i] = row(cpu::opposite(step.target), pair + step.first + i);
      lifting.steps[index](sources, row(step.target, pair), side * kTogether);
    }
  }
}

// Lanes count apart, so that an increment seldom waits for the one before. The first bin has the
// zeros.
using LaneCounts = std::array<std::array<uint32_t, kTogether>, kBins + 1>;

void count(const Lanes& values, int matrix_entry, LaneCounts& counts) {
  Lanes bins;
  for (int i = 0; i < kTogether; ++i)
    bins.at[i] = std::max(bin_of(values.at[i], matrix_entry) + 1, 0);
  for (int i = 0; i < kTogether; ++i) ++counts[bins.at[i]][i];
}

void analyse_and_count(Wavelet wavelet, const QuantMatrix& matrix, const Tiles& tiles,
                       Tiles (&work)[2], LaneCounts& counts) {
  const int shift = filter_of(wavelet).shift;
  Tiles& columns = work[0];
  Tiles& rows = work[1];
  for (int level = kDepth, side = kTileSide; level >= 1; --level, side /= 2) {
    for_each_position({side, side}, [&](int x, int y) {
      Lanes lanes = level == kDepth ? tiles[y * side + x] : rows[2 * y * 2 * side + 2 * x];
      for (int32_t& value : lanes.at) value <<= shift;
      columns[x * side + y] = lanes;
    });
    lift_down(wavelet, side, columns.data());
    for_each_position({side, side},
                      [&](int x, int y) { rows[y * side + x] = columns[x * side + y]; });
    lift_down(wavelet, side, rows.data());
    for_each_position({side, side}, [&](int x, int y) {
      if (const int band = x % 2 + y % 2 * 2; band > 0)
        count(rows[y * side + x], matrix[3 * (level - 1) + band], counts);
    });
  }
}

}  // namespace
}  // namespace wavebrook::sparsity

void wavebrook::cpu_count_coefficients(Stream& /*stream*/, const sparsity::Job& job) {
  using namespace sparsity;
  const Sampling sampling(job.picture.format);
  Tiles tiles(size_t{kTileSide} * kTileSide);
  Tiles work[2] = {tiles, tiles};
  LaneCounts counts[kCount] = {};
  for (int first = 0; first < sampling.count(); first += kTogether) {
    const int together = std::min(sampling.count() - first, kTogether);
    if (together < kTogether) std::ranges::fill(tiles, Lanes{});
    with_sample_type(job.picture.format, [&]<class Sample>(Sample /*zero*/) {
      for (int lane = 0; lane < together; ++lane)
        gather<Sample>(job.picture, sampling[first + lane], lane, tiles);
    });
    for (int w = 0; w < kCount; ++w)
      analyse_and_count(kCompared[w], job.matrices[w], tiles, work, counts[w]);
  }
  for (int w = 0; w < kCount; ++w) {
    for (int bin = 0; bin < kBins; ++bin)
      job.result->counts[w][bin] =
          std::reduce(counts[w][bin + 1].begin(), counts[w][bin + 1].end());
  }
}
