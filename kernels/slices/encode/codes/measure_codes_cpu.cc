#include "kernels/slices/encode/codes/codes_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/encode/codes/measure_codes_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/slices/encode/codes/quotients_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Up to the last vector that is not all zeros after quantising.
template <class Value, class Real>
HWY_INLINE uint32_t without_tail(const Value* values, const Real* reciprocals, uint32_t count) {
  for (count = round_up(count, kLanes); count > 0; count -= kLanes) {
    const uint32_t i = count - kLanes;
    const V exponents = divide(load_values(values + i), reciprocals + i).biased_exponent;
    if (!hn::AllFalse(d, exponents > hn::Set(d, kBias))) break;
  }
  return count;
}

template <int kQps, class Value, class Real>
BlockMeasure measure_values(const Value* values, const Real* const* reciprocals, uint32_t count) {
  const uint32_t padded = without_tail(values, reciprocals[0], count);
  Meter meters[kQps];
  for (Meter& meter : meters) meter = {hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  V ends = hn::Iota(d, 1);
  for (size_t i = 0; i < padded; i += kLanes) {
    // A trimmed block may end within a vector.
    const V vector =
        hn::IfThenZeroElse(ends > hn::Set(d, static_cast<int32_t>(count)), load_values(values + i));
#pragma GCC unroll 4
    for (int k = 0; k < kQps; ++k)
      meters[k].add(divide(vector, reciprocals[k] + i).biased_exponent, ends);
    ends += hn::Set(d, kLanes);
  }
  BlockMeasure measure{};
#pragma GCC unroll 4
  for (int k = 0; k < kQps; ++k) {
    measure.extra_bits.at[k] = meters[k].extra_bits(padded);
    measure.end.at[k] = meters[k].end();
  }
  return measure;
}

BlockMeasure measure_block(const Coefficients& coefficients, const Block& block,
                           const WindowReciprocals& window, int qp_count) {
  const auto measure = [&](const auto* values, auto table) HWY_ATTR {
    const std::array reciprocals = {window[0].*table + block.shape, window[1].*table + block.shape,
                                    window[2].*table + block.shape, window[3].*table + block.shape};
    if (qp_count == 1) return measure_values<1>(values, reciprocals.data(), block.count);
    if (qp_count == 2) return measure_values<2>(values, reciprocals.data(), block.count);
    return measure_values<kWindow>(values, reciprocals.data(), block.count);
  };
  return with_types(BlockValues::of(coefficients, block), window[0], measure);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(measure_block);

BlockMeasure measure_block(const Coefficients& coefficients, const Block& block,
                           const WindowReciprocals& window, int qp_count) {
  return HWY_DYNAMIC_DISPATCH(measure_block)(coefficients, block, window, qp_count);
}

}  // namespace wavebrook::cpu
#endif
