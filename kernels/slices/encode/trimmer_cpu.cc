// Only a value of at least a step can end a block, and vectors skip the many that are smaller.

#include "kernels/runtime/threads.h"
#include "kernels/slices/encode/trimmer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/encode/trimmer_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Value>
void trim_values(const TrimRules& rules, const Block& block, const uint8_t* bands, Value* values) {
  const hn::CappedTag<int32_t, kBlockAlignment> d;
  constexpr uint32_t kLanes = kLanesOf<decltype(d)>;
  uint32_t kept = block.dc_count;
  int gain = 0;  // Since `kept`.
  for (uint32_t first = kept / kLanes * kLanes; first < block.count; first += kLanes) {
    const uint32_t begin = std::max(first, block.dc_count);
    const uint32_t end = std::min(first + kLanes, block.count);
    const int reciprocal =
        *std::max_element(&rules.reciprocals[bands[first]], &rules.reciprocals[bands[end - 1]] + 1);
    const auto scaled = hn::Min(hn::Abs(load_widened(d, values + first)), hn::Set(d, rules.limit)) *
                        hn::Set(d, reciprocal);
    if (hn::AllTrue(d, scaled < hn::Set(d, TrimRules::kStep << 16))) {
      gain -= rules.bit_price * static_cast<int>(end - begin);
      continue;
    }
    for (uint32_t i = begin; i < end; ++i) {
      gain += rules.worth(values[i], bands[i]);
      kept = gain > 0 ? i + 1 : kept;
      gain = std::min(gain, 0);
    }
  }
  std::fill(values + kept, values + block.count, 0);
}

void trim_block(const Coefficients& coefficients, const TrimRules& rules, const Block& block) {
  const uint8_t* bands = coefficients.tables().bands + block.shape;
  if (coefficients.is_short())
    return trim_values(rules, block, bands, coefficients.values<int16_t>() + block.start);
  trim_values(rules, block, bands, coefficients.values() + block.start);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(trim_block);
}  // namespace wavebrook::cpu

void wavebrook::cpu_trim_blocks(Stream& /*stream*/, const Coefficients& coefficients,
                                const TrimRules& rules) {
  using namespace cpu;
  const std::span<const Block> blocks = coefficients.layout().blocks();
  parallel_for(static_cast<int>(blocks.size()), [&](int i) {
    HWY_DYNAMIC_DISPATCH(trim_block)(coefficients, rules, blocks[i]);
  });
}
#endif
