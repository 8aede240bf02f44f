// What a value saves fits a byte, so one instruction sums each group of eight.
#include "kernels/slices/encode/hq/trim_cpu.h"

#include "kernels/slices/encode/hq/trimming.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/encode/hq/trim_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/slices/encode/codes/quotients_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

constexpr uint32_t kBatch = 512;

template <class Value>
HWY_INLINE void store_savings(const Value* values, const float* weights, size_t count,
                              uint8_t* saved) {
  for (size_t i = 0; i < count; i += kLanes)
    store_narrowed(
        weighted_squares(load_values(values + i), hn::LoadU(df, weights + i), trimming::kMaxSaved),
        d, saved + i);
}

HWY_INLINE void sum_groups(const uint8_t* saved, size_t count, uint64_t* sums) {
  const hn::CappedTag<uint8_t, 64> bytes;
  const hn::Repartition<uint64_t, decltype(bytes)> words;
  for (size_t i = 0; i < count; i += hn::Lanes(bytes)) {
    const auto all = hn::Load(bytes, saved + i);
    const auto is_zero = all < hn::Set(bytes, trimming::kBitsPerSquaredStep);
    hn::Store(hn::SumsOf8(hn::IfThenZeroElse(is_zero, all - hn::Set(bytes, trimming::kCodeBits))),
              words, sums + i / trimming::kGroup);
  }
}

template <class Value>
uint32_t kept_of(const Value* values, const float* weights, const Block& block) {
  uint32_t kept = trimming::min_kept(block);
  int gain = 0;  // Since `kept`.
  HWY_ALIGN uint8_t saved[kBatch] = {};
  HWY_ALIGN uint64_t sums[kBatch / trimming::kGroup];
  for (uint32_t first = 0; first < block.count; first += kBatch) {
    const uint32_t count = std::min(round_up(block.count - first, kBlockAlignment), kBatch);
    store_savings(values + first, weights + first, count, saved);
    sum_groups(saved, count, sums);
    for (uint32_t i = std::max(kept, first); i < first + count; i += trimming::kGroup) {
      gain += trimming::worth_of_group(static_cast<int>(sums[(i - first) / trimming::kGroup]));
      const int is_loss = (gain - 1) >> 31;  // A mask, as a branch here is mispredicted.
      kept = std::max(kept, (i + trimming::kGroup) & ~is_loss);
      gain &= is_loss;
    }
  }
  return kept;
}

uint32_t kept_values(BlockValues values, const float* weights, const Block& block) {
  return values.shorts != nullptr ? kept_of(values.shorts, weights, block)
                                  : kept_of(values.longs, weights, block);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(kept_values);

void Trimmer::set_slope(int slope) {
  if (std::exchange(slope_, slope) == slope) return;
  weights_.clear();
  for (const uint8_t band : coefficients_.layout().bands())
    weights_.push_back(trimming::weight(slope, matrix_[band]));
}

Block Trimmer::trim(Block block) const {
  if (slope_ == 0) return block;
  block.count = HWY_DYNAMIC_DISPATCH(kept_values)(BlockValues::of(coefficients_, block),
                                                  weights_.data() + block.shape, block);
  return block;
}

}  // namespace wavebrook::cpu
#endif
