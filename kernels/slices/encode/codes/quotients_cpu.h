// Quantises vectors of coefficients; see fast_quantiser.h. Highway includes this once for each
// instruction set.
#if defined(WAVEBROOK_QUOTIENTS_CPU_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WAVEBROOK_QUOTIENTS_CPU_H
#undef WAVEBROOK_QUOTIENTS_CPU_H
#else
#define WAVEBROOK_QUOTIENTS_CPU_H
#endif

#include "kernels/runtime/cpu/vectors_cpu.h"
#include "kernels/slices/encode/codes/codes_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::CappedTag<int32_t, kBlockAlignment>;
using V = hn::Vec<D>;
constexpr D d;
constexpr hn::Rebind<float, D> df;
constexpr int kLanes = kLanesOf<D>;

template <class Value>
HWY_INLINE V load_values(const Value* values) {
  prefetch_ahead(values);
  return load_widened(d, values);
}

struct Quotient {
  V successor;        // The quantised magnitude plus one.
  V biased_exponent;  // floor(log2(successor)) + kBias.
};
constexpr int kBias = 127;

HWY_INLINE V biased_exponent_of(hn::Vec<decltype(df)> positive) {
  return hn::ShiftRight<23>(hn::BitCast(d, positive));
}

// The successor and a fraction.
HWY_INLINE auto scale(V values, const float* reciprocals) {
  const auto magnitudes = hn::ConvertTo(df, hn::Abs(values)) + hn::Set(df, 0.125F);
  return hn::MulAdd(magnitudes, hn::LoadU(df, reciprocals), hn::Set(df, 1));
}

HWY_INLINE Quotient divide(V values, const float* reciprocals) {
  const auto t = scale(values, reciprocals);
  return {hn::ConvertTo(d, t), biased_exponent_of(t)};
}

HWY_INLINE Quotient divide(V values, const double* reciprocals) {
  const hn::Half<D> half;
  const hn::Rebind<double, decltype(half)> dd;
  const auto divide_half = [&](hn::Vec<decltype(half)> part, int lane) HWY_ATTR {
    const auto magnitudes = hn::PromoteTo(dd, hn::Abs(part)) + hn::Set(dd, 0.125);
    return hn::DemoteTo(half,
                        hn::MulAdd(magnitudes, hn::LoadU(dd, reciprocals + lane), hn::Set(dd, 1)));
  };
  const V successor = hn::Combine(d, divide_half(hn::UpperHalf(half, values), kLanes / 2),
                                  divide_half(hn::LowerHalf(half, values), 0));
  // Clearing the bit below the highest keeps the conversion from rounding up to a power of two.
  const V leading = hn::AndNot(hn::ShiftRight<1>(successor), successor);
  return {successor, biased_exponent_of(hn::ConvertTo(df, leading))};
}

// See error_weight.h.
HWY_INLINE V weighted_squares(V values, hn::Vec<decltype(df)> weights, float most) {
  const auto reals = hn::ConvertTo(df, values);
  return hn::ConvertTo(d, hn::Min(reals * reals * weights, hn::Set(df, most)));
}

// The parts of a BlockMeasure.
struct Meter {
  // `ends` has the position after each value.
  HWY_INLINE void add(V biased_exponent, V ends) {
    const auto is_nonzero = biased_exponent > hn::Set(d, kBias);
    exponents += biased_exponent;
    signs = hn::IfThenElse(is_nonzero, signs + hn::Set(d, 1), signs);
    last_ends = hn::IfThenElse(is_nonzero, ends, last_ends);
  }
  // Of so many values, in whole vectors.
  HWY_INLINE uint32_t extra_bits(uint32_t count) const {
    return hn::GetLane(hn::SumOfLanes(d, exponents + exponents + signs)) - 2 * kBias * count;
  }
  HWY_INLINE uint32_t end() const { return hn::GetLane(hn::MaxOfLanes(d, last_ends)); }

  V exponents, signs, last_ends;
};

// Calls use(values, table), where `table` is the member of `reciprocals` that is set.
template <class Use>
HWY_INLINE auto with_types(BlockValues values, const Reciprocals& reciprocals, Use use) {
  if (values.shorts != nullptr) return use(values.shorts, &Reciprocals::floats);
  if (reciprocals.floats != nullptr) return use(values.longs, &Reciprocals::floats);
  return use(values.longs, &Reciprocals::doubles);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
