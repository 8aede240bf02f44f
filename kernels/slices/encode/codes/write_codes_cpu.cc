// Vectors spell codes and join them into runs of four or eight, so that few are left to append.
#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/slices/encode/codes/codes_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/encode/codes/write_codes_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/slices/encode/codes/quotients_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

constexpr hn::Rebind<uint32_t, D> du;
constexpr hn::Repartition<uint64_t, D> d64;
constexpr hn::Repartition<uint16_t, D> d16;
constexpr hn::Repartition<uint8_t, D> d8;
using V16 = hn::Vec<decltype(d16)>;
using V64 = hn::Vec<decltype(d64)>;

// Codes and their lengths, a lane for each.
template <class Lanes>
struct Codes {
  Lanes bits, lengths;
};

// Half as many codes, in lanes of twice the width.
template <class Lanes>
HWY_INLINE auto join_pairs(const Codes<Lanes>& codes) {
  constexpr int kHalf = 8 * sizeof(hn::TFromV<Lanes>);
  const hn::RepartitionToWide<hn::RebindToUnsigned<hn::DFromV<Lanes>>> wide;
  const auto first = hn::Set(wide, (uint64_t{1} << kHalf) - 1);
  const auto bits = hn::BitCast(wide, codes.bits);
  const auto lengths = hn::BitCast(wide, codes.lengths);
  const auto second_length = hn::ShiftRight<kHalf>(lengths);
  return Codes<hn::Vec<decltype(wide)>>{
      (bits & first) << second_length | hn::ShiftRight<kHalf>(bits),
      (lengths & first) + second_length};
}

// Runs of codes on their way to a sink. Vector code and scalar code each do best undisturbed.
class Batch {
 public:
  static constexpr uint32_t kCodes = 256;

  // Joins neighbouring runs once more, if they all allow it.
  HWY_INLINE void add(const Codes<V64>& runs) {
    const V64 next_lengths = hn::Shuffle01(runs.lengths);
    const V64 lengths = runs.lengths + next_lengths;
    if (hn::AllTrue(d, hn::BitCast(d, lengths) < hn::Set(d, BitSink::kMaxBits + 1))) {
      const V64 bits = runs.bits << next_lengths | hn::Shuffle01(runs.bits);
      store({hn::ConcatEven(d64, bits, bits), hn::ConcatEven(d64, lengths, lengths)}, kLanes / 4);
    } else {
      store(runs, kLanes / 2);
    }
  }
  void add(uint64_t bits, uint64_t length) {
    bits_[size_] = bits;
    lengths_[size_++] = length;
  }

  HWY_INLINE void move_to(BitSink& sink) {
    const size_t size = std::exchange(size_, 0);
#pragma GCC unroll 2
    for (size_t i = 0; i < size; ++i) sink.put(bits_[i], lengths_[i]);
  }

 private:
  HWY_INLINE void store(const Codes<V64>& runs, int count) {
    const uint32_t first = std::exchange(size_, size_ + count);
    hn::StoreU(runs.bits, d64, bits_ + first);
    hn::StoreU(runs.lengths, d64, lengths_ + first);
  }

  uint64_t bits_[2 * kCodes];  // The longest codes come in two pieces.
  uint64_t lengths_[2 * kCodes];
  uint32_t size_ = 0;
};

// Four codes of up to this exponent fit one put().
constexpr int kMaxShortExponent = BitSink::kMaxBits / 8 - 1;

// Quantises two vectors of values. The upper half of a float holds all that a short code spells:
// the sign, the exponent, and the digits after the leading one.
template <class Value>
HWY_INLINE V16 upper_halves(const Value* values, const float* reciprocals) {
  const auto signed_quotients = [&](int i) HWY_ATTR {
    const V vector = load_values(values + i);
    return hn::BitCast(d16,
                       hn::CopySignToAbs(scale(vector, reciprocals + i), hn::BitCast(df, vector)));
  };
  return hn::ConcatOdd(d16, signed_quotients(kLanes), signed_quotients(0));
}

// Each byte of `indices` picks one of the table's 16.
template <class Indices>
HWY_INLINE Indices look_up(const uint8_t* table, Indices indices) {
  return hn::TableLookupBytes(hn::LoadDup128(d8, table), indices);
}

// Such a table holds eight 16-bit values as their low bytes, and then their high ones.
HWY_INLINE V16 look_up_wide(const uint8_t* table, V16 index) {
  return look_up(table, index | hn::ShiftLeft<8>(index + hn::Set(d16, 8)));
}

// The sign and the exponent leave seven digits in the upper half of a float.
constexpr int kDigits = 7;

// Those digits from the top of each lane down, with a 0 in front of each.
HWY_INLINE V16 interleaved_digits(V16 floats) {
  alignas(16) static constexpr uint8_t kSpread[16] = {0,  1,  4,  5,  16, 17, 20, 21,
                                                      64, 65, 68, 69, 80, 81, 84, 85};
  const V16 eight_digits = hn::ShiftLeft<8 - kDigits>(floats);
  const auto nibbles =
      hn::OddEven(hn::BitCast(d8, hn::ShiftLeft<4>(eight_digits)), hn::BitCast(d8, eight_digits));
  return hn::BitCast(d16, look_up(kSpread, nibbles & hn::Set(d8, 0x0F)));
}

// An interleaved exp-Golomb code is those digits, a closing 1 and the sign; or for zero, a lone 1.
// Does nothing if one of the codes is long.
HWY_INLINE bool spell_short_codes(V16 floats, Batch& batch) {
  const V16 exponent = (hn::ShiftRight<kDigits>(floats) - hn::Set(d16, kBias)) & hn::Set(d16, 0xFF);
  if (!hn::AllFalse(d16, exponent > hn::Set(d16, kMaxShortExponent))) return false;
  alignas(16) static constexpr uint8_t kLengths[16] = {1, 4, 6, 8, 10, 12, 14};
  alignas(16) static constexpr uint8_t kTwoToTheLengths[16] = {0, 16, 64, 0, 0, 0,  0,  0,
                                                               0, 0,  0,  1, 4, 16, 64, 0};
  // The product keeps the top `length` bits, as 16-bit lanes have no shifts of their own before
  // AVX-512. That is one digit too many, whose place takes the closing 1 and the sign.
  const V16 digits =
      hn::MulHigh(interleaved_digits(floats), look_up_wide(kTwoToTheLengths, exponent));
  const V16 one = hn::Set(d16, 1);
  const V16 closing_one = hn::Set(d16, 2);
  const V16 sign = hn::ShiftRight<15>(floats);
  const V16 code =
      hn::IfThenElse(exponent == hn::Zero(d16), one, hn::AndNot(one, digits) | closing_one | sign);
  batch.add(join_pairs(join_pairs(Codes<V16>{code, look_up_wide(kLengths, exponent)})));
  return true;
}

template <int kBy>
HWY_INLINE V spread_step(V bits, int32_t mask) {
  return (bits | hn::ShiftLeft<kBy>(bits)) & hn::Set(d, mask);
}

HWY_NOINLINE void spell_one_by_one(V vector, V successors, Batch& batch) {
  HWY_ALIGN int32_t values[kLanes];
  hn::Store(vector, d, values);
  HWY_ALIGN int32_t lanes[kLanes];
  hn::Store(successors, d, lanes);
  for (int i = 0; i < kLanes; ++i) {
    const uint32_t successor = lanes[i];
    spell_code<true>(successor, 31 - std::countl_zero(successor), values[i] < 0,
                     [&](uint32_t piece, int length) { batch.add(piece, length); });
  }
}

// Spells one vector of any values.
template <class Value, class Real>
HWY_INLINE void spell_any_codes(const Value* values, const Real* reciprocals, Batch& batch) {
  const V vector = load_values(values);
  const Quotient quotient = divide(vector, reciprocals);
  const V one = hn::Set(d, 1);
  const V exponent = quotient.biased_exponent - hn::Set(d, kBias);
  V digits = quotient.successor ^ (one << exponent);
  digits = spread_step<4>(spread_step<8>(digits, 0x00FF00FF), 0x0F0F0F0F);
  digits = spread_step<1>(spread_step<2>(digits, 0x33333333), 0x55555555);
  const V sign = hn::BitCast(d, hn::ShiftRight<31>(hn::BitCast(du, vector)));
  const auto is_zero = exponent == hn::Zero(d);
  const V code = hn::IfThenElse(is_zero, one, hn::ShiftLeft<2>(digits) | hn::Set(d, 2) | sign);
  const V length = hn::IfThenElse(is_zero, one, hn::ShiftLeft<1>(exponent + one));
  if (HWY_LIKELY(hn::AllFalse(d, length > hn::Set(d, BitSink::kMaxBits / 2)))) {
    batch.add(join_pairs(Codes<V>{code, length}));
  } else {
    spell_one_by_one(vector, quotient.successor, batch);
  }
}

template <class Value, class Real>
HWY_INLINE void spell_batch(const Value* values, const Real* reciprocals, size_t count,
                            Batch& batch) {
  size_t i = 0;
  if constexpr (std::is_same_v<Real, float>) {
    // Two short loops overlap their rounds better than a long one.
    HWY_ALIGN uint16_t floats[Batch::kCodes];
    for (size_t j = 0; j + kLanes < count; j += 2 * kLanes)
      hn::Store(upper_halves(values + j, reciprocals + j), d16, floats + j);
    for (; i + kLanes < count; i += 2 * kLanes) {
      if (HWY_LIKELY(spell_short_codes(hn::Load(d16, floats + i), batch))) continue;
      for (const size_t j : {i, i + kLanes}) spell_any_codes(values + j, reciprocals + j, batch);
    }
  }
  for (; i < count; i += kLanes) spell_any_codes(values + i, reciprocals + i, batch);
}

template <class Value, class Real>
void write_with(const Value* values, const Real* reciprocals, uint32_t count,
                BitSink& shared_sink) {
  BitSink sink = shared_sink;  // A local stays in registers, although bytes may alias anything.
  Batch batch;
  for (uint32_t done = 0; done < count; done += Batch::kCodes) {
    spell_batch(values + done, reciprocals + done, std::min(count - done, Batch::kCodes), batch);
    batch.move_to(sink);
  }
  shared_sink = sink;
}

void write_codes(BlockValues values, Reciprocals reciprocals, uint32_t count, BitSink& sink) {
  with_types(values, reciprocals, [&](const auto* typed, auto table) HWY_ATTR {
    write_with(typed, reciprocals.*table, count, sink);
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(write_codes);

void write_codes(BlockValues values, Reciprocals reciprocals, uint32_t count, uint32_t bits,
                 BitSink& sink) {
  const size_t end = sink.size() + bits;
  HWY_DYNAMIC_DISPATCH(write_codes)(values, reciprocals, count, sink);
  sink.resize(end);  // It has written whole vectors.
}

void BitSink::resize(size_t bits) {
  while (size() < bits) put((uint64_t{1} << kMaxBits) - 1, kMaxBits);
  next_ = start_ + bits / 8;
  pending_length_ = bits % 8;
  pending_ = pending_length_ == 0 ? 0 : *next_ >> (8 - pending_length_);
}

}  // namespace wavebrook::cpu
#endif
