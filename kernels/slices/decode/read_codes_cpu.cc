#include "kernels/slices/decode/read_codes_cpu.h"

#include "kernels/slices/decode/byte_steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/decode/read_codes_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Takes a byte at a time, without a branch.
class CodeReader {
 public:
  explicit CodeReader(int32_t* values) : next_(values) {}

  HWY_INLINE void take(uint32_t byte) {
    const ByteStep& step = kByteSteps[byte][state_];
    // The next state comes from a table of its own, so that no load waits for the one before.
    state_ = kByteExits[byte] >> (2 * state_) & 3;
    const hn::CappedTag<int32_t, 8> d;
    for (size_t i = 0; i < 8; i += hn::Lanes(d)) {
      hn::StoreU(hn::PromoteTo(d, hn::LoadU(hn::Rebind<int8_t, decltype(d)>(), step.values + i)), d,
                 next_ + i);
    }
    successor_ = successor_ << step.digit_count | step.digits;
    *next_ = static_cast<int32_t>((successor_ - 1) * step.sign);
    successor_ = (successor_ & step.keep) | step.begun;
    next_ += step.finished;
  }

  int32_t* next() const { return next_; }
  bool is_inside_code() const { return state_ != kAtCodeStart; }

 private:
  int32_t* next_;
  uint32_t successor_ = 1;  // Of the code that is being read.
  uint32_t state_ = kAtCodeStart;
};

void read_codes(BitSpan block, uint32_t count, int32_t* scratch) {
  constexpr uint32_t kBytesPerCheck = 16;
  static_assert(8 * (kBytesPerCheck + 2) <= kScratchSlack);
  CodeReader reader(scratch);
  int32_t* const end = scratch + count;
  const uint8_t* bytes = block.slice + block.begin / 8;
  const uint32_t skew = block.begin % 8;
  const uint32_t whole = (block.end - block.begin) / 8;
  for (uint32_t i = 0; i < whole && reader.next() < end;) {
    const uint32_t stop = std::min(i + kBytesPerCheck, whole);
    if (skew == 0) {
      for (; i < stop; ++i) reader.take(bytes[i]);
    } else {
      for (; i < stop; ++i) reader.take((bytes[i] << skew | bytes[i + 1] >> (8 - skew)) & 0xFF);
    }
  }
  if (reader.next() < end) reader.take(block.byte(whole));
  if (reader.next() < end && reader.is_inside_code()) reader.take(0xFF);
  if (reader.next() < end) std::fill(reader.next(), end, 0);
}

void dequantise_block(const int32_t* scratch, const uint8_t* bands, uint32_t count,
                      const Dequantiser* of_band, int32_t* values) {
  const hn::CappedTag<int32_t, kBlockAlignment> d;
  const hn::Rebind<uint32_t, decltype(d)> du;
  constexpr uint32_t kLanes = hn::MaxLanes(d);
  for (uint32_t i = 0; i < count; i += kLanes) {
    auto factor = hn::Set(du, of_band[bands[i]].factor);
    auto bias = hn::Set(du, of_band[bands[i]].bias);
    if (bands[i] != bands[i + kLanes - 1]) {
      const auto band = hn::PromoteTo(du, hn::LoadU(hn::Rebind<uint8_t, decltype(d)>(), bands + i));
      for (uint32_t next = bands[i] + 1; next <= bands[i + kLanes - 1]; ++next) {
        const auto is_next = band == hn::Set(du, next);
        factor = hn::IfThenElse(is_next, hn::Set(du, of_band[next].factor), factor);
        bias = hn::IfThenElse(is_next, hn::Set(du, of_band[next].bias), bias);
      }
    }
    const auto coded = hn::LoadU(d, scratch + i);
    const auto scaled =
        hn::BitCast(d, hn::ShiftRight<2>(hn::BitCast(du, hn::Abs(coded)) * factor + bias));
    const auto with_sign = hn::IfThenElse(coded < hn::Zero(d), hn::Neg(scaled), scaled);
    hn::Store(hn::IfThenZeroElse(coded == hn::Zero(d), with_sign), d, values + i);
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(read_codes);
HWY_EXPORT(dequantise_block);

void read_codes(BitSpan block, uint32_t count, int32_t* scratch) {
  HWY_DYNAMIC_DISPATCH(read_codes)(block, count, scratch);
}

void dequantise_block(const int32_t* scratch, const uint8_t* bands, uint32_t count,
                      const Dequantiser* of_band, int32_t* values) {
  HWY_DYNAMIC_DISPATCH(dequantise_block)(scratch, bands, count, of_band, values);
}

}  // namespace wavebrook::cpu
#endif
