// A thread keeps a whole tile in registers, so the transforms need no exchange. It then passes
// three of the tile's quarters to its neighbours, and writes the fourth.
#include "kernels/denoise/denoise.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using Values = int[DctTile::kSide][DctTile::kSide];

// The first column and row of a thread block's tiles are the last of the block before.
constexpr int kTilesAcross = 16, kTilesDown = 8;
constexpr int kMergeThreads = kTilesAcross * kTilesDown;

template <int kSide = DctTile::kSide, class Step>
__device__ __forceinline__ void for_each_value(Step step) {
#pragma unroll
  for (int j = 0; j < kSide; ++j) {
#pragma unroll
    for (int i = 0; i < kSide; ++i) step(i, j);
  }
}

// The basis is even or odd about its middle, which halves the products.
template <bool kIsInverse, int kShift, int kFrequency = 0>
__device__ __forceinline__ void transform_line(const int (&in)[DctTile::kSide], Values& to,
                                               int line) {
  constexpr int kLast = DctTile::kSide - 1;
  constexpr int kOut = kFrequency / 2;
  constexpr auto kFactors = [] {
    Pack<int, DctTile::kSide> factors{};
    for (int i = 0; i < DctTile::kSide; ++i)
      factors.at[i] =
          kIsInverse ? DctTile::basis(i, kOut) : DctTile::basis(kFrequency + i % 2, i / 2);
    return factors;
  }();
  int even = 1 << (kShift - 1);
  int odd = kIsInverse ? 0 : even;
#pragma unroll
  for (int i = 0; i < DctTile::kStep; ++i) {
    even += kFactors.at[2 * i] * (kIsInverse ? in[2 * i] : in[i] + in[kLast - i]);
    odd += kFactors.at[2 * i + 1] * (kIsInverse ? in[2 * i + 1] : in[i] - in[kLast - i]);
  }
  to[kIsInverse ? kOut : kFrequency][line] = (kIsInverse ? even + odd : even) >> kShift;
  to[kIsInverse ? kLast - kOut : kFrequency + 1][line] = (kIsInverse ? even - odd : odd) >> kShift;
  if constexpr (kFrequency + 2 < DctTile::kSide)
    transform_line<kIsInverse, kShift, kFrequency + 2>(in, to, line);
}

template <bool kIsInverse>
__device__ __forceinline__ void transform(Values& tile) {
  Values turned;
#pragma unroll
  for (int line = 0; line < DctTile::kSide; ++line)
    transform_line<kIsInverse, DctTile::kFirstShift>(tile[line], turned, line);
#pragma unroll
  for (int line = 0; line < DctTile::kSide; ++line)
    transform_line<kIsInverse, DctTile::kSecondShift>(turned[line], tile, line);
}

__device__ int add_magnitude(int value, int sum) { return static_cast<int>(__sad(value, 0, sum)); }

// Each band's total weight takes a byte, since registers are short.
class Totals {
 public:
  __device__ void add(int band, int weight) {
    words_[band / 4] += static_cast<uint32_t>(weight) << band % 4 * 8;
  }
  __device__ int operator[](int band) const {
    return static_cast<int>(words_[band / 4] >> band % 4 * 8 & 0xFF) + Fade::kWhole;
  }

 private:
  uint32_t words_[DctTile::kBands / 4] = {};
};

__device__ __forceinline__ void pull_to_neighbour(const NoiseLevel& level,
                                                  const Values& differences, Values& pull,
                                                  Totals& totals) {
  int misses[DctTile::kBands] = {};
  for_each_value([&](int i, int j) {
    int& in_band = misses[DctTile::band(i, j)];
    in_band = add_magnitude(differences[j][i], in_band);
  });
  int miss = 0;
#pragma unroll
  for (const int in_band : misses) miss += in_band;
  miss = miss == 0 ? TileMerge::kMaxMiss : min(miss, TileMerge::kMaxMiss);
  for_each_value<DctTile::kSide / 2>([&](int column, int row) {
    const int band = DctTile::band(2 * column, 2 * row);
    const int part = miss * level.parts[band] >> NoiseLevel::kPartBits;
    const int weight = level.weights[band].at(misses[band] + part);
    totals.add(band, weight);
    for_each_value<2>([&](int i, int j) {
      pull[2 * row + j][2 * column + i] += weight * differences[2 * row + j][2 * column + i];
    });
  });
}

__device__ __forceinline__ void remove_noise(const TileMerge& job, const Values& mean,
                                             const Totals& totals, Values& change) {
  const auto magnitude = [&](int i, int j) {
    const bool is_inside = i >= 0 && j >= 0 && i < DctTile::kSide && j < DctTile::kSide;
    return is_inside && i + j > 0 ? abs(mean[j][i]) : 0;
  };
  const auto along_row = [&](int i, int j) {
    return Surround::tap(0) * (magnitude(i - 1, j) + magnitude(i, j)) + magnitude(i + 1, j);
  };
  int detail = 0;
  for_each_value([&](int i, int j) {
    if (i + j > 0) detail = add_magnitude(mean[j][i], detail);
  });
  const int average = Surround::kAverage * detail / DctTile::kArea;
  for_each_value([&](int i, int j) {
    const int surround = Surround::tap(0) * (along_row(i, j - 1) + along_row(i, j)) +
                         along_row(i, j + 1) + Surround::kOwn * magnitude(i, j) + average;
    const int certainty = NoiseLevel::certainty(totals[DctTile::band(i, j)]);
    const int removal = job.removal(i, j).at(surround * certainty);
    change[j][i] -= (mean[j][i] * removal + Fade::kWhole / 2) >> Fade::kBits;
  });
}

template <bool kIsFirstPass>
__device__ __forceinline__ void find_change(const TileMerge& job, int left, int top,
                                            Values& change) {
  // One offset from the first tile serves all rows and layers, which saves registers. It counts
  // words, which take half the loads that single samples would.
  constexpr int kStep = DctTile::kStep;
  const auto offset =
      static_cast<uint32_t>(((top + kStep) * job.aligned.first.stride + left + kStep) / 2);
  const auto at = [&](int layer, int i, int j) -> int {
    const auto* words = reinterpret_cast<const int*>(job.aligned[layer].row(j - kStep) - kStep);
    const int word = (words + offset)[i / 2];
    return i % 2 == 0 ? static_cast<int16_t>(word) : word >> 16;
  };
  Values tile;
  Totals totals;
  for_each_value([&](int i, int j) { change[j][i] = 0; });
  for (uint32_t layers = kIsFirstPass ? job.neighbours() : 0; layers != 0; layers &= layers - 1) {
    const int layer = __ffs(layers) - 1;
    // The barrier keeps the compiler from holding the tile's own samples and the thresholds in
    // registers throughout, of which there are too few.
    sync_warp();
    for_each_value([&](int i, int j) { tile[j][i] = at(layer, i, j) - at(0, i, j); });
    transform<false>(tile);
    pull_to_neighbour(*job.level, tile, change, totals);
  }

  constexpr int kBits = TileMerge::kShareBits;
  for_each_value([&](int i, int j) { tile[j][i] = at(0, i, j); });
  transform<false>(tile);
  for_each_value([&](int i, int j) {
    const int share = (1 << kBits) / totals[DctTile::band(i, j)];
    change[j][i] = (change[j][i] * share + (1 << (kBits - 1))) >> kBits;
    tile[j][i] += change[j][i];
  });
  remove_noise(job, tile, totals, change);
  transform<true>(change);
}

// The second pass is compiled apart, since without neighbours it needs far fewer registers.
template <class Sample, bool kIsFirstPass>
__global__ void WB_LAUNCH_BOUNDS(kMergeThreads, 3)
    merge_into_plane(const TileMerge job, PlaneView<Sample> from, PlaneView<Sample> to) {
  constexpr int kStep = DctTile::kStep;
  __shared__ int quarters[3][kStep][kStep][kMergeThreads];
  const int across = thread_index() % kTilesAcross;
  const int down = thread_index() / kTilesAcross;
  const int left = kStep * (static_cast<int>(blockIdx.x) * (kTilesAcross - 1) + across - 1);
  const int top = kStep * (static_cast<int>(blockIdx.y) * (kTilesDown - 1) + down - 1);
  const bool is_needed = left < to.size.width && top < to.size.height;

  // Every thread must reach the barriers, so one beyond the plane works on a tile within it.
  Values change;
  find_change<kIsFirstPass>(job, is_needed ? left : 0, is_needed ? top : 0, change);
  for_each_value([&](int i, int j) {
    change[j][i] *= DctTile::window(i) * DctTile::window(j);
    const int quarter = j / kStep * 2 + i / kStep;
    if (quarter > 0) quarters[quarter - 1][j % kStep][i % kStep][thread_index()] = change[j][i];
  });
  __syncthreads();

  if (!is_needed || across == 0 || down == 0) return;
  // All loads come before any store, since the compiler must assume that the planes overlap.
  Pack<Sample, 2> pairs[kStep][kStep / 2];
  for_each_value<kStep>([&](int i, int j) {
    if (i % 2 == 0) pairs[j][i / 2] = load_pack<2>(clamped_row(from, top + j) + left + i);
  });
  for_each_value<kStep>([&](int i, int j) {
    const int sum = change[j][i] + quarters[0][j][i][thread_index() - 1] +
                    quarters[1][j][i][thread_index() - kTilesAcross] +
                    quarters[2][j][i][thread_index() - kTilesAcross - 1];
    const int rounded = (sum + (1 << (job.shift() - 1))) >> job.shift();
    Sample& sample = pairs[j][i / 2].at[i % 2];
    sample = inside(sample + rounded, 1 << job.to.bit_depth);
    if (i % 2 == 1) store_inside(to, left + i - 1, top + j, pairs[j][i / 2]);
  });
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_merge_tiles(Stream& stream, const TileMerge& job) {
  using namespace gpu;
  const dim3 grid(divide_up(job.tiles().width - 1, kTilesAcross - 1),
                  divide_up(job.tiles().height - 1, kTilesDown - 1));
  with_sample_type(job.to, [&]<class Sample>(Sample /*zero*/) {
    const auto kernel =
        job.pass == 0 ? merge_into_plane<Sample, true> : merge_into_plane<Sample, false>;
    GpuStream::of(stream).launch(kernel, grid, kMergeThreads, job, job.from.as<Sample>(),
                                 job.to.as<Sample>());
  });
}
