// A thread makes a pair of samples. Everything is unrolled, so that the network's factors become
// parts of instructions. What a thread shares with its neighbours comes from the cache.
#include "kernels/deinterlace/compensate_network.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using Rules = Compensation;
using PairPatch = Patches<2, 2>;

__device__ Pack<int, Rules::kTerms> terms_at(const Layers<int16_t>& aligned, int x, int y) {
  const auto at = [&](int layer, int dx, int dy) {
    return (aligned[layer].row(y + dy) + x)[dx] >> (kAlignedBits - Rules::kTermBits);
  };
  const auto own = [&](int dx, int dy) { return at(0, dx, dy); };
  const auto before = [&](int dy) { return at(1, 0, dy) - own(0, dy); };
  const auto after = [&](int dy) { return at(2, 0, dy) - own(0, dy); };
  return {{before(-1) + before(1) + 2 * before(0), before(-1) + before(1) - 2 * before(0),
           before(1) - before(-1), before(2) - before(-2), after(-1) + after(1) + 2 * after(0),
           after(-1) + after(1) - 2 * after(0), after(1) - after(-1), after(2) - after(-2),
           own(0, -1) + own(0, 1) - 2 * own(0, 0), own(-1, 0) + own(1, 0) - 2 * own(0, 0),
           own(0, 1) - own(0, -1), own(1, 0) - own(-1, 0), after(0) - before(0)}};
}

// The high bits of a float are the logarithm that a level needs.
__device__ int level_of(int size) {
  const uint32_t bits = __float_as_uint(static_cast<float>(size + (1 << Rules::kFloorBits)));
  return static_cast<int>(bits >> (23 - Rules::kLevelBits)) -
         ((127 + Rules::kFloorBits) << Rules::kLevelBits);
}

__device__ int phase_at(const Warp& warp, int side, int wave, int left, int y) {
  const int width_bits = 31 - __clz(warp.cell.width), height_bits = 31 - __clz(warp.cell.height);
  const int i = left + warp.cell.width / 2, j = y + warp.cell.height / 2;
  const int across = ((i & (warp.cell.width - 1)) + 1) << (Rules::kAcrossBits - width_bits);
  const int down = (2 * (j & (warp.cell.height - 1)) + 1) << (Rules::kDownBits - 1 - height_bits);
  const auto at = [&](int corner) {
    return Rules::wave_of(warp.shift(1 + side, i >> width_bits, j >> height_bits, corner), wave);
  };
  const int upper = (at(0) << Rules::kAcrossBits) + (at(1) - at(0)) * across;
  const int lower = (at(2) << Rules::kAcrossBits) + (at(3) - at(2)) * across;
  return ((upper << Rules::kDownBits) + (lower - upper) * down) >> Rules::kBlendShift;
}

template <int kFrom, int kTo>
__device__ __forceinline__ Pack<int, kTo> through(const DenseLayer<kFrom, kTo>& layer,
                                                  const Pack<int, kFrom>& from) {
  Pack<int, kTo> to;
#pragma unroll
  for (int j = 0; j < kTo; ++j) {
    to.at[j] = layer.biases[j];
#pragma unroll
    for (int i = 0; i < kFrom; ++i) to.at[j] += layer.factors[j][i] * from.at[i];
  }
  return to;
}

__device__ __forceinline__ Pack<int, Rules::kWeights> weights_of_pair(const Warp& warp, int left,
                                                                      int y) {
  Pack<int, Rules::kInputs> inputs{};
#pragma unroll
  for (int dx = -1; dx <= 2; ++dx) {
    const auto terms = terms_at(warp.to, left + dx, y);
#pragma unroll
    for (int i = 0; i < Rules::kTerms; ++i) inputs.at[i] += abs(terms.at[i]);
  }
#pragma unroll
  for (int i = 0; i < Rules::kInputs; ++i) {
    inputs.at[i] = i < Rules::kTerms ? level_of(inputs.at[i])
                                     : phase_at(warp, i - Rules::kTerms, Rules::kCosine, left, y);
  }

  // Device code cannot refer to the host's tables, but it can copy them.
  constexpr auto kUnits = kCompensationUnits;
  constexpr auto kWeights = kCompensationWeights;
  auto units = through(kUnits, inputs);
#pragma unroll
  for (int& unit : units.at) unit = max(unit, 0);
  auto weights = through(kWeights, units);
#pragma unroll
  for (int i = 0; i < Rules::kWeights; ++i) {
    int& weight = weights.at[i];
    weight = held_within(weight >> (Rules::kOutputBits - Rules::kWeightBits), Rules::min_weight(i),
                         Rules::kMaxWeight);
    if (i % Rules::kTermsPerSide < Rules::kFirstSlope) continue;
    weight = weight * phase_at(warp, i / Rules::kTermsPerSide, Rules::kSine, left, y) >>
             Rules::kPhaseBits;
  }
  return weights;
}

template <class Sample>
__global__ void __launch_bounds__(PairPatch::kThreads)
    compensate_pairs(const Compensation job, PlaneView<Sample> picture, PlaneView<Sample> earlier,
                     PlaneView<Sample> later) {
  const Warp& warp = job.warp;
  const int bit_depth = warp.from.at[0].bit_depth;
  const int left = PairPatch::left();
  const int y = PairPatch::top() + 1 - job.kept_parity;
  if (left >= picture.size.width || y >= picture.size.height) return;
  const auto weights = weights_of_pair(warp, left, y);
  const auto before = load_pack<2>(earlier.row(y) + left);
  const auto after = load_pack<2>(later.row(y) + left);
  auto pair = load_pack<2>(picture.row(y) + left);

  const int shift = Rules::kTermBits + Rules::kWeightBits - bit_depth;
#pragma unroll
  for (int dx = 0; dx < 2; ++dx) {
    const auto terms = terms_at(warp.to, left + dx, y);
    int sum = 1 << (shift - 1);
#pragma unroll
    for (int i = 0; i < Rules::kWeights; ++i) sum += weights.at[i] * terms.at[i];
    const int own = pair.at[dx];
    const int reach =
        Rules::kReachPerDifference * max(abs(before.at[dx] - own), abs(after.at[dx] - own));
    pair.at[dx] = inside(own + held_within(sum >> shift, -reach, reach), 1 << bit_depth);
  }
  store_inside(picture, left, y, pair);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_compensate_missing_rows(Stream& stream, const Compensation& job) {
  using namespace gpu;
  const AnyPlane* planes = job.warp.from.at;
  with_sample_type(planes[0], [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(compensate_pairs<Sample>, PairPatch::grid(planes[0].size),
                                 PairPatch::kThreads, job, planes[0].as<Sample>(),
                                 planes[1].as<Sample>(), planes[2].as<Sample>());
  });
}
