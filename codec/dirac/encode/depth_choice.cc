#include "codec/dirac/encode/depth_choice.h"

#include <algorithm>
#include <bit>

#include "codec/dirac/encode/tuning.h"
#include "kernels/prediction/prediction.h"

namespace wavebrook::dirac {
namespace {

constexpr int kStripRows = 16;
constexpr int kMaxStrips = 12;

// A coefficient costs roughly log(1 + (value / scale)^2) in bits and error together. The bits of a
// float are a logarithm that every machine agrees on.
class Cost {
 public:
  explicit Cost(double scale) : floor_(static_cast<float>(scale * scale)) {}

  int operator()(int value) const {
    const auto magnitude = static_cast<float>(int64_t{value} * value);
    return (std::bit_cast<int>(magnitude + floor_) - std::bit_cast<int>(floor_)) >> 12;
  }

 private:
  float floor_;
};

struct LevelCosts {
  int64_t low = 0, high = 0;
};

// Applies one level of the Haar transform, which doubles the scale. It may work in place.
template <class Sample>
LevelCosts split(PlaneView<Sample> from, int zero, Cost cost, PlaneView<int> to) {
  LevelCosts costs;
  for (int y = 0; y < to.size.height; ++y) {
    const Sample* upper = from.row(2 * y);
    const Sample* lower = from.row(2 * y + 1);
    int low = 0;
    int high = 0;
    for (int x = 0; x < to.size.width; ++x) {
      const int a = upper[2 * x], b = upper[2 * x + 1], c = lower[2 * x], d = lower[2 * x + 1];
      const int sum = a + b + c + d - 4 * zero;
      low += cost(sum);
      // All depths share the first level's other bands.
      if (zero == 0) high += cost(a - b + c - d) + cost(a + b - c - d) + cost(a - b - c + d);
      to.row(y)[x] = sum;
    }
    costs = {costs.low + low, costs.high + high};
  }
  return costs;
}

}  // namespace

Result<int> DepthChooser::choose(Stream& stream, PlaneView<uint16_t> residual, double step,
                                 int max_depth) {
  const int strips = std::min(residual.size.height / kStripRows, kMaxStrips);
  if (strips == 0 || max_depth == 1) return 1;
  const size_t row_bytes = residual.stride * sizeof(uint16_t);
  const size_t strip_bytes = kStripRows * row_bytes;
  WB_TRY(stream.reserve(strips_, strips * strip_bytes, Memory::kHost));
  stream.copy({strips_.data(), strip_bytes, residual.data,
               residual.size.height / strips * row_bytes, strip_bytes,
               static_cast<size_t>(strips)});
  WB_TRY(stream.wait());

  const Size half{residual.size.width / 2, strips * kStripRows / 2};
  sums_.resize(half.area());
  PlaneView<int> sums{sums_.data(), half, half.width};
  const auto cost_at = [&](int depth) {
    return Cost(Tuning::kDepthScalePerStep * std::max(step, 1.0) * (1 << depth));
  };
  const PlaneView<uint16_t> samples{strips_.data<uint16_t>(), {}, residual.stride};
  const int64_t first = split(samples, kResidualZero, cost_at(1), sums).low;
  int depth = 1;
  for (int64_t low = first; depth < max_depth; ++depth) {
    sums.size = {sums.size.width / 2, sums.size.height / 2};
    const LevelCosts next = split(sums, 0, cost_at(depth + 1), sums);
    if (low - next.low - next.high <= first / Tuning::kMinDepthGain) break;
    low = next.low;
  }
  return depth;
}

}  // namespace wavebrook::dirac
