#include <bit>
#include <cstdlib>

#include "kernels/deinterlace/compensate_network.h"

namespace wavebrook {
namespace {

using Rules = Compensation;

std::array<int, Rules::kTerms> terms_at(const Layers<int16_t>& aligned, int x, int y) {
  const auto at = [&](int layer, int dx, int dy) {
    return aligned[layer].row(y + dy)[x + dx] >> (kAlignedBits - Rules::kTermBits);
  };
  const auto own = [&](int dx, int dy) { return at(0, dx, dy); };
  const auto before = [&](int dy) { return at(1, 0, dy) - own(0, dy); };
  const auto after = [&](int dy) { return at(2, 0, dy) - own(0, dy); };
  return {before(-1) + before(1) + 2 * before(0),
          before(-1) + before(1) - 2 * before(0),
          before(1) - before(-1),
          before(2) - before(-2),
          after(-1) + after(1) + 2 * after(0),
          after(-1) + after(1) - 2 * after(0),
          after(1) - after(-1),
          after(2) - after(-2),
          own(0, -1) + own(0, 1) - 2 * own(0, 0),
          own(-1, 0) + own(1, 0) - 2 * own(0, 0),
          own(0, 1) - own(0, -1),
          own(1, 0) - own(-1, 0),
          after(0) - before(0)};
}

// The logarithm runs straight between powers of two.
int level_of(int size) {
  const unsigned raised = size + (1 << Rules::kFloorBits);
  const int octave = static_cast<int>(std::bit_width(raised)) - 1;
  const int fraction = static_cast<int>((raised - (1U << octave)) << Rules::kLevelBits >> octave);
  return ((octave - Rules::kFloorBits) << Rules::kLevelBits) + fraction;
}

// The phase is taken between the samples at `left` and `left` + 1.
int phase_at(const Warp& warp, int side, int wave, int left, int y) {
  const auto [width, height] = warp.cell;
  const int i = left + width / 2;
  const int j = y + height / 2;
  const int across = ((i % width + 1) << Rules::kAcrossBits) / width;
  const int down = ((2 * (j % height) + 1) << Rules::kDownBits) / (2 * height);
  int sum = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const int share_across = corner % 2 == 1 ? across : (1 << Rules::kAcrossBits) - across;
    const int share_down = corner / 2 == 1 ? down : (1 << Rules::kDownBits) - down;
    const Shift shift = warp.shift(1 + side, i / width, j / height, corner);
    sum += share_across * share_down * Rules::wave_of(shift, wave);
  }
  return sum >> Rules::kBlendShift;
}

template <int kFrom, int kTo>
std::array<int, kTo> through(const DenseLayer<kFrom, kTo>& layer,
                             const std::array<int, size_t{kFrom}>& from) {
  std::array<int, kTo> to = std::to_array(layer.biases);
  for_each_position({kFrom, kTo}, [&](int i, int j) { to[j] += layer.factors[j][i] * from[i]; });
  return to;
}

std::array<int, Rules::kWeights> weights_of_pair(const Warp& warp, int left, int y) {
  std::array<int, Rules::kInputs> inputs{};
  for (int x = left - 1; x <= left + 2; ++x) {
    const auto terms = terms_at(warp.to, x, y);
    for (int i = 0; i < Rules::kTerms; ++i) inputs[i] += std::abs(terms[i]);
  }
  for (int i = 0; i < Rules::kTerms; ++i) inputs[i] = level_of(inputs[i]);
  for (int side = 0; side < 2; ++side)
    inputs[Rules::kTerms + side] = phase_at(warp, side, Rules::kCosine, left, y);

  auto units = through(kCompensationUnits, inputs);
  for (int& unit : units) unit = std::max(unit, 0);
  auto weights = through(kCompensationWeights, units);
  for (int i = 0; i < Rules::kWeights; ++i) {
    weights[i] = std::clamp(weights[i] >> (Rules::kOutputBits - Rules::kWeightBits),
                            Rules::min_weight(i), Rules::kMaxWeight);
  }

  for (int side = 0; side < 2; ++side) {
    const int sine = phase_at(warp, side, Rules::kSine, left, y);
    for (int i = Rules::kFirstSlope; i < Rules::kTermsPerSide; ++i) {
      int& weight = weights[side * Rules::kTermsPerSide + i];
      weight = weight * sine >> Rules::kPhaseBits;
    }
  }
  return weights;
}

int compensated(const Warp& warp, int x, int y) {
  const auto weights = weights_of_pair(warp, x - x % 2, y);
  const auto terms = terms_at(warp.to, x, y);
  int sum = 0;
  for (int i = 0; i < Rules::kWeights; ++i) sum += weights[i] * terms[i];

  const int bit_depth = warp.from.at[0].bit_depth;
  const int shift = Rules::kTermBits + Rules::kWeightBits - bit_depth;
  const int change = (sum + (1 << (shift - 1))) >> shift;
  const auto sample = [&](int layer) { return warp.from.at[layer].clamped(x, y); };
  const int reach = Rules::kReachPerDifference *
                    std::max(std::abs(sample(1) - sample(0)), std::abs(sample(2) - sample(0)));
  return std::clamp(sample(0) + std::clamp(change, -reach, reach), 0, (1 << bit_depth) - 1);
}

}  // namespace

void reference_compensate_missing_rows(Stream& /*stream*/, const Compensation& job) {
  const AnyPlane& picture = job.warp.from.at[0];
  for_each_position_in_parallel(picture.size, [&](int x, int y) {
    if (y % 2 != job.kept_parity) picture.set_sample(x, y, compensated(job.warp, x, y));
  });
}

}  // namespace wavebrook
