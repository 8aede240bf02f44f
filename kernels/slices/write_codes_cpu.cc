#include "kernels/slices/codes_cpu.h"

#include "kernels/slices/fast_quantiser.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/codes_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<int32_t, kBlockAlignment>;
using V = hn::Vec<D>;
constexpr D d;
constexpr hn::Rebind<uint32_t, D> du;
constexpr hn::Rebind<float, D> df;
constexpr hn::Repartition<uint64_t, D> d64;
constexpr int kLanes = hn::MaxLanes(d);

struct Quotient {
  V successor;        // The quantised magnitude plus one.
  V biased_exponent;  // floor(log2(successor)) + kBias.
};
constexpr int kBias = 127;

HWY_INLINE V biased_exponent_of(hn::Vec<decltype(df)> positive) {
  return hn::ShiftRight<23>(hn::BitCast(d, positive));
}

HWY_INLINE Quotient divide(V values, const float* reciprocals) {
  const auto magnitudes = hn::ConvertTo(df, hn::Abs(values)) + hn::Set(df, 0.125F);
  const auto t = hn::MulAdd(magnitudes, hn::LoadU(df, reciprocals), hn::Set(df, 1));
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

// See BlockMeasure.
struct Meter {
  HWY_INLINE void add(V biased_exponent, V ends) {
    const auto is_nonzero = biased_exponent > hn::Set(d, kBias);
    const V with_sign = biased_exponent + biased_exponent + hn::VecFromMask(d, hn::Not(is_nonzero));
    extra_bits += with_sign;
    end = hn::IfThenElse(is_nonzero, ends, end);
  }

  V extra_bits;
  V end;
};

template <auto kTable>
BlockMeasure measure_with(const int32_t* values, const Reciprocals* window, uint32_t count) {
  const V zero = hn::Zero(d);
  Meter meters[kWindow] = {{zero, zero}, {zero, zero}, {zero, zero}, {zero, zero}};
  V ends = hn::Iota(d, 1);
  uint32_t i = 0;
  for (; i < count; i += kLanes) {
    const V vector = hn::LoadU(d, values + i);
#pragma GCC unroll 4
    for (int k = 0; k < kWindow; ++k) {
      meters[k].add(divide(vector, window[k].*kTable + i).biased_exponent, ends);
    }
    ends += hn::Set(d, kLanes);
  }
  BlockMeasure measure;
#pragma GCC unroll 4
  for (int k = 0; k < kWindow; ++k) {
    measure.extra_bits.at[k] =
        hn::GetLane(hn::SumOfLanes(d, meters[k].extra_bits)) - i * (2 * kBias - 1);
    measure.end.at[k] = hn::GetLane(hn::MaxOfLanes(d, meters[k].end));
  }
  return measure;
}

BlockMeasure measure_codes(const int32_t* values, const Reciprocals* window, uint32_t count) {
  return window->floats != nullptr ? measure_with<&Reciprocals::floats>(values, window, count)
                                   : measure_with<&Reciprocals::doubles>(values, window, count);
}

template <int kBy>
HWY_INLINE V spread_step(V bits, int32_t mask) {
  return (bits | hn::ShiftLeft<kBy>(bits)) & hn::Set(d, mask);
}

// A batch of codes, joined in fours by vector code so that scalar code has few to append.
struct Batch {
  static constexpr uint32_t kCodes = 64;

  HWY_ALIGN int32_t successors[kCodes];
  // Every other entry is a four.
  HWY_ALIGN uint64_t bits[kCodes / 2];
  HWY_ALIGN uint64_t lengths[kCodes / 2];

  HWY_INLINE void spell(V values, const Quotient& quotient, uint32_t position) {
    const V one = hn::Set(d, 1);
    const V exponent = quotient.biased_exponent - hn::Set(d, kBias);
    V digits = quotient.successor ^ (one << exponent);
    digits = spread_step<4>(spread_step<8>(digits, 0x00FF00FF), 0x0F0F0F0F);
    digits = spread_step<1>(spread_step<2>(digits, 0x33333333), 0x55555555);
    const V sign = hn::BitCast(d, hn::ShiftRight<31>(hn::BitCast(du, values)));
    const auto is_zero = exponent == hn::Zero(d);
    const V code = hn::IfThenElse(is_zero, one, hn::ShiftLeft<2>(digits) | hn::Set(d, 2) | sign);
    V length = hn::IfThenElse(is_zero, one, hn::ShiftLeft<1>(exponent + one));
    // A code that overflows its lane must send its four down the slow path.
    length = hn::IfThenElse(length > hn::Set(d, 32), hn::Set(d, BitSink::kMaxBits), length);
    hn::Store(quotient.successor, d, successors + position);
    join(hn::BitCast(d64, code), hn::BitCast(d64, length), position / 2);
  }

  HWY_INLINE void append(const int32_t* values, uint32_t count, BitSink& sink) const {
    for (uint32_t i = 0; i < count; i += 4) {
      if (HWY_LIKELY(lengths[i / 2] <= BitSink::kMaxBits)) {
        sink.put(bits[i / 2], lengths[i / 2]);
        continue;
      }
      for (uint32_t j = i; j < i + 4; ++j) {
        const uint32_t successor = successors[j];
        spell_code<true>(successor, 31 - std::countl_zero(successor), values[j] < 0,
                         [&](uint32_t piece, int length) { sink.put(piece, length); });
      }
    }
  }

 private:
  using V64 = hn::Vec<decltype(d64)>;

  HWY_INLINE void join(V64 codes, V64 code_lengths, uint32_t position) {
    const V64 low_half = hn::Set(d64, 0xFFFFFFFF);
    const V64 second_length = hn::ShiftRight<32>(code_lengths);
    const V64 pairs = (codes & low_half) << second_length | hn::ShiftRight<32>(codes);
    const V64 pair_lengths = (code_lengths & low_half) + second_length;
    const V64 next_length = hn::Shuffle01(pair_lengths);
    hn::Store(pairs << (next_length & hn::Set(d64, 63)) | hn::Shuffle01(pairs), d64,
              bits + position);
    hn::Store(pair_lengths + next_length, d64, lengths + position);
  }
};

template <class Real>
void write_with(const int32_t* values, const Real* reciprocals, uint32_t count, size_t end_bit,
                BitSink& shared_sink) {
  BitSink sink = shared_sink;  // A local stays in registers, although bytes may alias anything.
  Batch batch;
  for (uint32_t done = 0; done < count && sink.size() < end_bit; done += Batch::kCodes) {
    const uint32_t size = std::min(count - done, Batch::kCodes);
    for (uint32_t i = 0; i < size; i += kLanes) {
      const V vector = hn::LoadU(d, values + done + i);
      batch.spell(vector, divide(vector, reciprocals + done + i), i);
    }
    batch.append(values + done, size, sink);
  }
  shared_sink = sink;
}

void write_codes(const int32_t* values, Reciprocals reciprocals, uint32_t count, size_t end_bit,
                 BitSink& sink) {
  if (reciprocals.floats != nullptr)
    return write_with(values, reciprocals.floats, count, end_bit, sink);
  write_with(values, reciprocals.doubles, count, end_bit, sink);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(measure_codes);
HWY_EXPORT(write_codes);

BlockMeasure measure_codes(const int32_t* values, const Reciprocals* window, uint32_t count) {
  return HWY_DYNAMIC_DISPATCH(measure_codes)(values, window, count);
}

void write_codes(const int32_t* values, Reciprocals reciprocals, uint32_t count, size_t end_bit,
                 BitSink& sink) {
  HWY_DYNAMIC_DISPATCH(write_codes)(values, reciprocals, count, end_bit, sink);
}

void BitSink::resize(size_t bits) {
  while (size() < bits) put((uint64_t{1} << kMaxBits) - 1, kMaxBits);
  next_ = start_ + bits / 8;
  pending_length_ = bits % 8;
  pending_ = pending_length_ == 0 ? 0 : *next_ >> (8 - pending_length_);
}

}  // namespace wavebrook::cpu
#endif
