// Terms are made in 16-bit lanes. A pair of those is a 32-bit lane, in which the network runs. It
// runs on floats, which multiply and add in one step, and which hold all of its sums exactly.
#include "kernels/deinterlace/compensate_network.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/deinterlace/compensate_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

class RowCompensator {
 public:
  explicit RowCompensator(const Warp& warp)
      : warp_(warp),
        pairs_(warp.cells().width * warp.cell.width / 2 + kLanesOf<Ints>),
        waves_(kEdges * pairs_),
        changes_(2 * pairs_) {}

  template <class Sample>
  void compensate(int y) {
    const int height = warp_.cell.height;
    const int cell_row = (y + height / 2) / height;
    const int row_in_cell = (y + height / 2) % height;
    lower_share_ = ((2 * row_in_cell + 1) << Rules::kDownBits) / (2 * height);
    if (cell_row != cell_row_) spread_waves(cell_row);
    for (int x = 0; x < warp_.from.at[0].size.width; x += kLanesOf<Shorts>) sum_terms(x, y);
    change_row<Sample>(y);
  }

 private:
  using Rules = Compensation;
  using Shorts = hn::ScalableTag<int16_t>;
  using Ints = hn::Repartition<int32_t, Shorts>;
  using Floats = hn::Repartition<float, Shorts>;
  using Terms = std::array<hn::Vec<Shorts>, Rules::kTerms>;
  static constexpr int kEdges = 8;  // Each side has two waves, above and below.

  int32_t* waves(int side, int wave, int is_lower) {
    return &waves_[(4 * side + 2 * wave + is_lower) * pairs_];
  }

  // Blends the waves along the upper and lower edges of a row of cells, which all its rows share.
  void spread_waves(int cell_row) {
    cell_row_ = cell_row;
    const hn::Full128<int32_t> d;
    const Warp warp = warp_;  // The stores cannot alias a copy.
    const int half_step = (1 << Rules::kAcrossBits) / warp.cell.width;
    const auto first_shares =
        (hn::ShiftLeft<1>(hn::Iota(d, 0)) + hn::Set(d, 1)) * hn::Set(d, half_step);
    for (int edge = 0; edge < kEdges; ++edge) {
      const int side = edge / 4, wave = edge / 2 % 2, is_lower = edge % 2;
      const auto wave_at = [&](int column, int is_right) WB_VECTOR_LAMBDA {
        const Shift shift = warp.shift(1 + side, column, cell_row, 2 * is_lower + is_right);
        return hn::Set(d, Rules::wave_of(shift, wave));
      };
      int32_t* to = waves(side, wave, is_lower);
      auto left = wave_at(0, 0);
      for (int column = 0; column < warp.cells().width; ++column) {
        const auto right = wave_at(column, 1);
        auto shares = first_shares;
        for (int x = 0; x < warp.cell.width; x += 8) {
          hn::StoreU(hn::ShiftLeft<Rules::kAcrossBits>(left) + (right - left) * shares, d, to);
          shares += hn::Set(d, 8 * half_step);
          to += 4;
        }
        left = right;
      }
    }
  }

  HWY_INLINE hn::Vec<Ints> phase_at(int side, int wave, int x) {
    const int pair = x / 2 + warp_.cell.width / 4;
    const auto upper = hn::LoadU(Ints(), waves(side, wave, 0) + pair);
    const auto lower = hn::LoadU(Ints(), waves(side, wave, 1) + pair);
    return hn::ShiftRight<Rules::kBlendShift>(hn::ShiftLeft<Rules::kDownBits>(upper) +
                                              (lower - upper) * hn::Set(Ints(), lower_share_));
  }

  HWY_INLINE Terms terms_at(int x, int y) const {
    const auto at = [&](int layer, int dx, int dy) WB_VECTOR_LAMBDA {
      return hn::ShiftRight<kAlignedBits - Rules::kTermBits>(
          hn::LoadU(Shorts(), warp_.to[layer].row(y + dy) + x + dx));
    };
    const auto own = [&](int dx, int dy) WB_VECTOR_LAMBDA { return at(0, dx, dy); };
    const auto before = [&](int dy) WB_VECTOR_LAMBDA { return at(1, 0, dy) - own(0, dy); };
    const auto after = [&](int dy) WB_VECTOR_LAMBDA { return at(2, 0, dy) - own(0, dy); };
    return {before(-1) + before(1) + hn::ShiftLeft<1>(before(0)),
            before(-1) + before(1) - hn::ShiftLeft<1>(before(0)),
            before(1) - before(-1),
            before(2) - before(-2),
            after(-1) + after(1) + hn::ShiftLeft<1>(after(0)),
            after(-1) + after(1) - hn::ShiftLeft<1>(after(0)),
            after(1) - after(-1),
            after(2) - after(-2),
            own(0, -1) + own(0, 1) - hn::ShiftLeft<1>(own(0, 0)),
            own(-1, 0) + own(1, 0) - hn::ShiftLeft<1>(own(0, 0)),
            own(0, 1) - own(0, -1),
            own(1, 0) - own(-1, 0),
            after(0) - before(0)};
  }

  // The high bits of a float are the logarithm that a level needs.
  static HWY_INLINE hn::Vec<Ints> level_of(hn::Vec<Shorts> left, hn::Vec<Shorts> right) {
    const hn::RebindToUnsigned<Ints> words;
    const auto halves = hn::BitCast(words, hn::Abs(left) + hn::Abs(right));
    const auto size = (halves & hn::Set(words, 0xFFFF)) + hn::ShiftRight<16>(halves);
    const auto raised = hn::BitCast(Ints(), size) + hn::Set(Ints(), 1 << Rules::kFloorBits);
    const auto bits = hn::BitCast(Ints(), hn::ConvertTo(Floats(), raised));
    return hn::ShiftRight<23 - Rules::kLevelBits>(bits) -
           hn::Set(Ints(), (127 + Rules::kFloorBits) << Rules::kLevelBits);
  }

  template <int kFrom, int kTo>
  static HWY_INLINE void through(const DenseLayer<kFrom, kTo>& layer, const hn::Vec<Floats>* from,
                                 hn::Vec<Floats>* to) {
    WB_UNROLL
    for (int j = 0; j < kTo; ++j) to[j] = hn::Set(Floats(), static_cast<float>(layer.biases[j]));
    WB_UNROLL
    for (int k = 0; k < kFrom * kTo; ++k) {
      const int i = k / kTo, j = k % kTo;
      to[j] =
          hn::MulAdd(hn::Set(Floats(), static_cast<float>(layer.factors[j][i])), from[i], to[j]);
    }
  }

  void sum_terms(int x, int y) {
    hn::Vec<Floats> inputs[Rules::kInputs], units[Rules::kUnits], outputs[Rules::kWeights];
    const Terms left = terms_at(x - 1, y), right = terms_at(x + 1, y);
    WB_UNROLL
    for (int i = 0; i < Rules::kTerms; ++i)
      inputs[i] = hn::ConvertTo(Floats(), level_of(left[i], right[i]));
    for (int side = 0; side < 2; ++side)
      inputs[Rules::kTerms + side] = hn::ConvertTo(Floats(), phase_at(side, Rules::kCosine, x));
    through(kCompensationUnits, inputs, units);
    WB_UNROLL
    for (auto& unit : units) unit = hn::Max(unit, hn::Zero(Floats()));
    through(kCompensationWeights, units, outputs);

    const Terms terms = terms_at(x, y);
    auto even = hn::Zero(Ints()), odd = even;
    WB_UNROLL
    for (int i = 0; i < Rules::kWeights; ++i) {
      const auto output = hn::ConvertTo(Ints(), outputs[i]);
      auto weight =
          hn::Clamp(hn::ShiftRight<Rules::kOutputBits - Rules::kWeightBits>(output),
                    hn::Set(Ints(), Rules::min_weight(i)), hn::Set(Ints(), Rules::kMaxWeight));
      if (i % Rules::kTermsPerSide >= Rules::kFirstSlope) {
        weight = hn::ShiftRight<Rules::kPhaseBits>(
            weight * phase_at(i / Rules::kTermsPerSide, Rules::kSine, x));
      }
      const auto pair = hn::BitCast(Ints(), terms[i]);
      even += weight * hn::ShiftRight<16>(hn::ShiftLeft<16>(pair));
      odd += weight * hn::ShiftRight<16>(pair);
    }
    hn::StoreInterleaved2(even, odd, Ints(), &changes_[x]);
  }

  template <class Sample>
  void change_row(int y) const {
    const Ints d;
    const hn::Rebind<Sample, Ints> narrow;
    const AnyPlane& picture = warp_.from.at[0];
    Sample* const rows[] = {picture.as<Sample>().row(y), warp_.from.at[1].as<Sample>().row(y),
                            warp_.from.at[2].as<Sample>().row(y)};
    const int shift = Rules::kTermBits + Rules::kWeightBits - picture.bit_depth;
    const auto peak = hn::Set(d, (1 << picture.bit_depth) - 1);
    for_each_vector(d, picture.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto samples = [&](int layer) WB_VECTOR_LAMBDA {
        return hn::PromoteTo(d, load_up_to(narrow, rows[layer] + x, count));
      };
      const auto own = samples(0);
      const auto reach = hn::Set(d, Rules::kReachPerDifference) *
                         hn::Max(hn::Abs(samples(1) - own), hn::Abs(samples(2) - own));
      const auto change =
          hn::ShiftRightSame(hn::LoadU(d, &changes_[x]) + hn::Set(d, 1 << (shift - 1)), shift);
      const auto changed = hn::Min(own + hn::Clamp(change, hn::Neg(reach), reach), peak);
      store_up_to(hn::DemoteTo(narrow, changed), narrow, rows[0] + x, count);
    });
  }

  const Warp& warp_;
  size_t pairs_;
  std::vector<int32_t> waves_, changes_;
  int cell_row_ = -1, lower_share_ = 0;
};

void compensate_strip(const Compensation& job, int top, int bottom) {
  RowCompensator rows(job.warp);
  with_sample_type(job.warp.from.at[0], [&]<class Sample>(Sample /*zero*/) {
    for (int y = top + 1 - job.kept_parity; y < bottom; y += 2) rows.compensate<Sample>(y);
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(compensate_strip);
}

void wavebrook::cpu_compensate_missing_rows(Stream& /*stream*/, const Compensation& job) {
  using namespace cpu;
  for_each_strip(job.warp.from.at[0].size.height, 2, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(compensate_strip)(job, top, bottom);
  });
}
#endif
