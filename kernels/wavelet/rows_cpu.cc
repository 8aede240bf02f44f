#include "kernels/wavelet/rows_cpu.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/wavelet/rows_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Value>
using Tag = hn::CappedTag<Value, kRowMargin * sizeof(int16_t) / sizeof(Value)>;

template <class Sample>
constexpr bool kHasRange = std::is_unsigned_v<Sample>;

template <class Sample, class Value>
void split_samples(const SampleRow& from, int shift, int lowering, SplitRow<Value> to) {
  const Tag<Value> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  constexpr int kLanes = kLanesOf<decltype(d)>;
  const auto* samples = static_cast<const Sample*>(from.samples);
  const int half = kHasRange<Sample> ? 1 << (from.bit_depth - 1) : 0;
  const auto prepare = [=](const Sample* source) HWY_ATTR {
    prefetch_ahead(source);
    auto values = load_widened(d, source);
    if constexpr (std::is_same_v<Sample, uint16_t>)
      values = hn::BitCast(d, extreme<false>(hn::BitCast(du, values), hn::Set(du, 2 * half - 1)));
    return hn::ShiftLeftSame(values, shift) - hn::Set(d, (half << shift) + lowering);
  };
  const int width = from.width;
  for (int n = 0; n < to.pairs; n += kLanes) {
    const Sample* source = samples + 2 * n;
    Sample edge[2 * kLanes];
    if (2 * (n + kLanes) > width) {
      for (int i = 0; i < 2 * kLanes; ++i) edge[i] = samples[std::min(2 * n + i, width - 1)];
      source = edge;
    }
    const auto first = prepare(source);
    const auto second = prepare(source + kLanes);
    hn::StoreU(hn::ConcatEven(d, second, first), d, to.low + n);
    hn::StoreU(hn::ConcatOdd(d, second, first), d, to.high + n);
  }
}

template <class Value>
void split_row(const SampleRow& from, int shift, int lowering, SplitRow<Value> to) {
  if (from.sample_bytes == 1) return split_samples<uint8_t>(from, shift, lowering, to);
  if (from.sample_bytes == 2) return split_samples<uint16_t>(from, shift, lowering, to);
  if constexpr (sizeof(Value) == sizeof(int32_t)) split_samples<int32_t>(from, shift, lowering, to);
}

template <class Sample>
void merge_samples(SplitRow<int32_t> from, int shift, const SampleRow& to) {
  const Tag<int32_t> d;
  constexpr int kLanes = kLanesOf<decltype(d)>;
  auto* samples = static_cast<Sample*>(to.samples);
  const int half = kHasRange<Sample> ? 1 << (to.coded_depth - 1) : 0;
  const int widening = to.bit_depth - to.coded_depth;
  const auto finish = [=](const int32_t* source) HWY_ATTR {
    const auto values = hn::ShiftRightSame(hn::LoadU(d, source) + hn::Set(d, shift), shift);
    if (!kHasRange<Sample>) return values;
    const auto clipped = hn::Clamp(values, hn::Set(d, -half), hn::Set(d, half - 1));
    return hn::ShiftLeftSame(clipped + hn::Set(d, half), widening);
  };
  const int width = to.width;
  for (int n = 0; 2 * n < width; n += kLanes) {
    HWY_ALIGN int32_t woven[2 * kLanes];
    hn::StoreInterleaved2(finish(from.low + n), finish(from.high + n), d, woven);
    Sample edge[2 * kLanes];
    const bool at_edge = 2 * (n + kLanes) > width;
    Sample* target = at_edge ? edge : samples + 2 * n;
    store_narrowed(hn::Load(d, woven), d, target);
    store_narrowed(hn::Load(d, woven + kLanes), d, target + kLanes);
    if (at_edge) std::copy_n(edge, width - 2 * n, samples + 2 * n);
  }
}

void merge_row(SplitRow<int32_t> from, int shift, const SampleRow& to) {
  if (to.sample_bytes == 1) return merge_samples<uint8_t>(from, shift, to);
  if (to.sample_bytes == 2) return merge_samples<uint16_t>(from, shift, to);
  merge_samples<int32_t>(from, shift, to);
}

// The sum of taps[i] * load(i). Mirrored taps share their multiplication.
template <LiftingStep kStep, int kTap = 0, class D, class Load>
HWY_INLINE hn::Vec<D> weighted_sum(D d, Load load) {
  constexpr int kMirror = kStep.count - 1 - kTap;
  constexpr int kWeight = kStep.taps[kTap];
  auto rest = hn::Zero(d);
  if constexpr (kTap + 1 < kMirror) rest = weighted_sum<kStep, kTap + 1>(d, load);
  const auto pair = kTap == kMirror ? load(kTap) : load(kTap) + load(kMirror);
  if constexpr (kWeight == 1) return rest + pair;
  if constexpr (kWeight == -1) return rest - pair;
  if constexpr (kWeight == 9) return rest + pair + hn::ShiftLeft<3>(pair);
  return rest + pair * hn::Set(d, kWeight);
}

template <LiftingStep kStep, class D, class Load>
HWY_INLINE hn::Vec<D> lift_delta(D d, Load load) {
  const auto rounding = hn::Set(d, kStep.rounding());
  if constexpr (kStep.has_wide_sum()) {
    // Summing the bits above and below the shift apart gives the 64-bit result in 32-bit lanes.
    const auto mask = hn::Set(d, (1 << kStep.shift) - 1);
    const auto above = weighted_sum<kStep>(
        d, [&](int i) HWY_ATTR { return hn::ShiftRight<kStep.shift>(load(i)); });
    const auto below = weighted_sum<kStep>(d, [&](int i) HWY_ATTR { return load(i) & mask; });
    return above + hn::ShiftRight<kStep.shift>(below + rounding);
  } else if constexpr (sizeof(hn::TFromD<D>) == sizeof(int16_t) && kStep.count == 4) {
    // Eight of the nine parts join after three bits of the shift, or they would overflow.
    static_assert(kStep.taps[0] == -1 && kStep.taps[1] == 9);
    const auto inner = load(1) + load(2);
    return hn::ShiftRight<kStep.shift - 3>(inner +
                                           hn::ShiftRight<3>(inner - load(0) - load(3) + rounding));
  } else {
    return hn::ShiftRight<kStep.shift>(weighted_sum<kStep>(d, load) + rounding);
  }
}

// source(i) is the row under tap i.
template <LiftingStep kStep, class Value, class Source>
HWY_INLINE void apply_step(Source source, Value* target, int count) {
  const Tag<Value> d;
  for (int n = 0; n < count; n += kLanesOf<decltype(d)>) {
    const auto delta =
        lift_delta<kStep>(d, [&](int i) HWY_ATTR { return hn::LoadU(d, source(i) + n); });
    const auto old = hn::LoadU(d, target + n);
    hn::StoreU(kStep.sign > 0 ? old + delta : old - delta, d, target + n);
  }
}

template <LiftingStep kStep, class Value>
void step_down(const Value* const* sources, Value* target, int count) {
  const Value* rows[kStep.count];
  std::copy_n(sources, kStep.count, rows);
  apply_step<kStep>([&](int i) { return rows[i]; }, target, count);
}

template <LiftingStep kStep, class Value>
HWY_INLINE void step_across(SplitRow<Value> row) {
  Value* other = row.half(opposite(kStep.target));
  std::fill_n(other + kStep.first, -kStep.first, other[0]);
  std::fill_n(other + row.pairs, kStep.last(), other[row.pairs - 1]);
  apply_step<kStep>([=](int i) { return other + kStep.first + i; }, row.half(kStep.target),
                    row.pairs);
}

template <class Value, LiftingStep... kSteps>
void lift_across(SplitRow<Value> row) {
  (step_across<kSteps>(row), ...);
}

template <class Value, Wavelet kWavelet, Direction kDirection, int... kIndices>
RowLifting<Value> lifting_with(std::integer_sequence<int, kIndices...> /*steps*/) {
  return {lift_across<Value, filter_of(kWavelet).step(kDirection, kIndices)...>,
          {step_down<filter_of(kWavelet).step(kDirection, kIndices), Value>...}};
}

template <class Value, Direction kDirection>
RowLifting<Value> lifting_of(Wavelet wavelet) {
  RowLifting<Value> lifting{};
  with_lifting_of(wavelet, [&](auto constant) {
    constexpr Wavelet kWavelet = decltype(constant)::value;
    if constexpr (sizeof(Value) == sizeof(int32_t) || has_short_analysis(kWavelet, 8)) {
      lifting = lifting_with<Value, kWavelet, kDirection>(
          std::make_integer_sequence<int, filter_of(kWavelet).step_count>());
    }
  });
  return lifting;
}

// With vectors of up to kMaxLanes.
template <int kMaxLanes, class From, class To>
HWY_INLINE void copy_values(const From* from, int count, To* to) {
  using Wider = std::conditional_t<sizeof(To) < sizeof(From), From, To>;
  const hn::CappedTag<Wider, kMaxLanes> d;
  int i = 0;
  for (; i + kLanesOf<decltype(d)> <= count; i += kLanesOf<decltype(d)>)
    store_narrowed(load_widened(d, from + i), d, to + i);
  for (; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

template <class Value>
void copy_row(const Value* from, int count, int32_t* to) {
  copy_values<kRowMargin>(from, count, to);
}

template <int kCount>
using Lanes = std::integral_constant<int, kCount>;

// Calls visit(lanes, x, column) where each slice's share of a row begins. The usual widths of a
// share are constants, so that each is moved at once.
template <int kWidth = 16, class Visit>
HWY_INLINE void for_each_share(const LevelMap& map, Visit visit) {
  if constexpr (kWidth == 0) {
    for (int x = 0; x < map.size.width; x += map.columns[x].extent)
      visit(Lanes<8>(), x, map.columns[x]);
  } else if (map.size.width == kWidth * map.slices_across) {
    for (int slice = 0; slice < map.slices_across; ++slice)
      visit(Lanes<kWidth>(), slice * kWidth, SliceLine{static_cast<uint16_t>(slice), 0, kWidth});
  } else {
    for_each_share<kWidth / 2>(map, visit);
  }
}

template <class Value, class Stored>
void scatter_rows(const BandRows<Value>& shared_rows, const LevelMap& shared_map, Stored* values) {
  // Copies stay in registers, although vector stores may alias anything.
  const BandRows<Value> rows = shared_rows;
  const LevelMap map = shared_map;
  const SliceLine top = map.rows[rows.top];
  for_each_share(map, [&](auto lanes, int x, SliceLine column) WB_VECTOR_LAMBDA {
    for (int band = rows.first_band; band <= kHighHigh; ++band) {
      Stored* to = values + map.index(band, column, top);
      for (int row = 0; row < rows.count; ++row, to += column.extent) {
        prefetch_ahead(to);
        copy_values<decltype(lanes)::value>(rows.at(band, row) + x, column.extent, to);
      }
    }
  });
}

template <class Value>
bool scatter_shorts(const BandRows<Value>& rows, const LevelMap& map, int16_t* values) {
  scatter_rows(rows, map, values);
  if constexpr (sizeof(Value) == sizeof(int16_t)) return true;
  uint32_t shifted = 0;  // Compilers make vector code of this.
  for (int band = rows.first_band; band <= kHighHigh; ++band) {
    for (int row = 0; row < rows.count; ++row) {
      for (int x = 0; x < map.size.width; ++x) shifted |= rows.at(band, row)[x] - INT16_MIN;
    }
  }
  return shifted <= UINT16_MAX;
}

void gather_row(const int32_t* values, const LevelMap& shared_map, int band, int y, int32_t* row) {
  // Shares lie too far apart for the processor to see a pattern.
  constexpr int kRowsAhead = 2;
  const LevelMap map = shared_map;
  const SliceLine line = map.rows[y];
  const SliceLine later = map.rows[std::min(y + kRowsAhead, map.size.height - 1)];
  for_each_share(map, [&](auto lanes, int x, SliceLine column) WB_VECTOR_LAMBDA {
    hwy::Prefetch(values + map.index(band, column, later));
    copy_values<decltype(lanes)::value>(values + map.index(band, column, line), column.extent,
                                        row + x);
  });
}

template <class Value>
AnalysisRows<Value> analysis_rows_of(Wavelet wavelet) {
  return {split_row<Value>, lifting_of<Value, Direction::kAnalysis>(wavelet),
          scatter_rows<Value, int32_t>, scatter_shorts<Value>, copy_row<Value>};
}

AnalysisRows<int16_t> short_analysis_rows(Wavelet wavelet) {
  return analysis_rows_of<int16_t>(wavelet);
}
AnalysisRows<int32_t> analysis_rows(Wavelet wavelet) { return analysis_rows_of<int32_t>(wavelet); }

SynthesisRows synthesis_rows(Wavelet wavelet) {
  return {gather_row, lifting_of<int32_t, Direction::kSynthesis>(wavelet), merge_row};
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(short_analysis_rows);
HWY_EXPORT(analysis_rows);
HWY_EXPORT(synthesis_rows);

AnalysisRows<int16_t> short_analysis_rows(Wavelet wavelet) {
  return HWY_DYNAMIC_DISPATCH(short_analysis_rows)(wavelet);
}

AnalysisRows<int32_t> analysis_rows(Wavelet wavelet) {
  return HWY_DYNAMIC_DISPATCH(analysis_rows)(wavelet);
}

SynthesisRows synthesis_rows(Wavelet wavelet) {
  return HWY_DYNAMIC_DISPATCH(synthesis_rows)(wavelet);
}

}  // namespace wavebrook::cpu
#endif
