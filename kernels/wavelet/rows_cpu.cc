#include "kernels/wavelet/rows_cpu.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/wavelet/rows_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<int32_t, kRowMargin>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kLanes = hn::MaxLanes(d);

template <class Sample>
constexpr bool kHasRange = sizeof(Sample) < sizeof(int32_t);

template <class Sample>
HWY_INLINE V load_samples(const Sample* samples) {
  if constexpr (kHasRange<Sample>) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Sample, D>(), samples));
  } else {
    return hn::LoadU(d, samples);
  }
}

template <class Sample>
HWY_INLINE void store_samples(V values, Sample* samples) {
  if constexpr (kHasRange<Sample>) {
    const hn::Rebind<Sample, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, values), narrow, samples);
  } else {
    hn::StoreU(values, d, samples);
  }
}

template <class Sample>
void split_samples(const SampleRow& from, int shift, SplitRow to) {
  const auto* samples = static_cast<const Sample*>(from.samples);
  const int half = kHasRange<Sample> ? 1 << (from.bit_depth - 1) : 0;
  const auto prepare = [=](const Sample* source) HWY_ATTR {
    V values = load_samples(source);
    if (kHasRange<Sample>) values = hn::Min(values - hn::Set(d, half), hn::Set(d, half - 1));
    return hn::ShiftLeftSame(values, shift);
  };
  const int width = from.width;
  for (int n = 0; n < to.pairs; n += kLanes) {
    const Sample* source = samples + 2 * n;
    Sample edge[2 * kLanes];
    if (2 * (n + kLanes) > width) {
      for (int i = 0; i < 2 * kLanes; ++i) edge[i] = samples[std::min(2 * n + i, width - 1)];
      source = edge;
    }
    const V first = prepare(source);
    const V second = prepare(source + kLanes);
    hn::StoreU(hn::ConcatEven(d, second, first), d, to.low + n);
    hn::StoreU(hn::ConcatOdd(d, second, first), d, to.high + n);
  }
}

template <class Sample>
void merge_samples(SplitRow from, int shift, const SampleRow& to) {
  auto* samples = static_cast<Sample*>(to.samples);
  const int half = kHasRange<Sample> ? 1 << (to.coded_depth - 1) : 0;
  const int widening = to.bit_depth - to.coded_depth;
  const auto finish = [=](const int32_t* source) HWY_ATTR {
    const V values = hn::ShiftRightSame(hn::LoadU(d, source) + hn::Set(d, shift), shift);
    if (!kHasRange<Sample>) return values;
    const V clipped = hn::Clamp(values, hn::Set(d, -half), hn::Set(d, half - 1));
    return hn::ShiftLeftSame(clipped + hn::Set(d, half), widening);
  };
  const int width = to.width;
  for (int n = 0; 2 * n < width; n += kLanes) {
    HWY_ALIGN int32_t woven[2 * kLanes];
    hn::StoreInterleaved2(finish(from.low + n), finish(from.high + n), d, woven);
    Sample edge[2 * kLanes];
    const bool at_edge = 2 * (n + kLanes) > width;
    Sample* target = at_edge ? edge : samples + 2 * n;
    store_samples(hn::Load(d, woven), target);
    store_samples(hn::Load(d, woven + kLanes), target + kLanes);
    if (at_edge) std::copy_n(edge, width - 2 * n, samples + 2 * n);
  }
}

void split_row(const SampleRow& from, int shift, SplitRow to) {
  if (from.sample_bytes == 1) return split_samples<uint8_t>(from, shift, to);
  if (from.sample_bytes == 2) return split_samples<uint16_t>(from, shift, to);
  split_samples<int32_t>(from, shift, to);
}

void merge_row(SplitRow from, int shift, const SampleRow& to) {
  if (to.sample_bytes == 1) return merge_samples<uint8_t>(from, shift, to);
  if (to.sample_bytes == 2) return merge_samples<uint16_t>(from, shift, to);
  merge_samples<int32_t>(from, shift, to);
}

// The sum of taps[i] * load(i). Mirrored taps share their multiplication.
template <LiftingStep kStep, int kTap = 0, class Load>
HWY_INLINE V weighted_sum(Load load) {
  constexpr int kMirror = kStep.count - 1 - kTap;
  constexpr int kWeight = kStep.taps[kTap];
  V rest = hn::Zero(d);
  if constexpr (kTap + 1 < kMirror) rest = weighted_sum<kStep, kTap + 1>(load);
  const V pair = kTap == kMirror ? load(kTap) : load(kTap) + load(kMirror);
  if constexpr (kWeight == 1) return rest + pair;
  if constexpr (kWeight == -1) return rest - pair;
  if constexpr (kWeight == 9) return rest + pair + hn::ShiftLeft<3>(pair);
  return rest + pair * hn::Set(d, kWeight);
}

template <LiftingStep kStep, class Load>
HWY_INLINE V lift_delta(Load load) {
  const V rounding = hn::Set(d, kStep.rounding());
  if constexpr (kStep.has_wide_sum()) {
    // Summing the bits above and below the shift apart gives the 64-bit result in 32-bit lanes.
    const V mask = hn::Set(d, (1 << kStep.shift) - 1);
    const V above =
        weighted_sum<kStep>([&](int i) HWY_ATTR { return hn::ShiftRight<kStep.shift>(load(i)); });
    const V below = weighted_sum<kStep>([&](int i) HWY_ATTR { return load(i) & mask; });
    return above + hn::ShiftRight<kStep.shift>(below + rounding);
  } else {
    return hn::ShiftRight<kStep.shift>(weighted_sum<kStep>(load) + rounding);
  }
}

template <LiftingStep kStep>
void apply_step(bool add, const int32_t* const* sources, int32_t* target, int count) {
  const int32_t* rows[kStep.count];
  std::copy_n(sources, kStep.count, rows);
  for (int n = 0; n < count; n += kLanes) {
    const V delta = lift_delta<kStep>([&](int i) HWY_ATTR { return hn::LoadU(d, rows[i] + n); });
    const V old = hn::LoadU(d, target + n);
    hn::StoreU(add ? old + delta : old - delta, d, target + n);
  }
}

template <Wavelet kWavelet, int kIndex = 0>
void apply_synthesis_step(int index, bool add, const int32_t* const* sources, int32_t* target,
                          int count) {
  constexpr Filter kFilter = filter_of(kWavelet);
  if (index == kIndex) return apply_step<kFilter.synthesis[kIndex]>(add, sources, target, count);
  if constexpr (kIndex + 1 < kFilter.step_count) {
    apply_synthesis_step<kWavelet, kIndex + 1>(index, add, sources, target, count);
  }
}

void lift_row(Wavelet wavelet, Direction direction, int step, const int32_t* const* sources,
              int32_t* target, int count) {
  with_lifting_of(wavelet, [=](auto constant) HWY_ATTR {
    static constexpr Filter kFilter = filter_of(constant.value);
    const int index = direction == Direction::kSynthesis ? step : kFilter.step_count - 1 - step;
    apply_synthesis_step<constant.value>(index, kFilter.step(direction, step).sign > 0, sources,
                                         target, count);
  });
}

// The usual widths of a slice become single moves.
HWY_INLINE void copy_share(const int32_t* from, int count, int32_t* to) {
  if (count == 16) {
    std::memcpy(to, from, 16 * sizeof(int32_t));
  } else if (count == 8) {
    std::memcpy(to, from, 8 * sizeof(int32_t));
  } else if (count == 4) {
    std::memcpy(to, from, 4 * sizeof(int32_t));
  } else if (count == 2) {
    std::memcpy(to, from, 2 * sizeof(int32_t));
  } else {
    std::memcpy(to, from, count * sizeof(int32_t));
  }
}

// Calls visit(x, count, index) for each slice's share of a row of a band.
template <class Visit>
HWY_INLINE void for_each_share(LevelMap map, int band, int y, Visit visit) {
  const SliceLine row = map.rows[y];
  if (map.size.width % map.slices_across == 0) {  // Spares a chain of dependent loads.
    const auto extent = static_cast<uint16_t>(map.size.width / map.slices_across);
    for (int slice = 0; slice < map.slices_across; ++slice) {
      const SliceLine column{static_cast<uint16_t>(slice), 0, extent};
      visit(slice * extent, extent, map.index(band, column, row));
    }
    return;
  }
  for (int x = 0; x < map.size.width; x += map.columns[x].extent) {
    visit(x, map.columns[x].extent, map.index(band, map.columns[x], row));
  }
}

void scatter_row(const int32_t* row, const LevelMap& map, int band, int y, int32_t* values) {
  for_each_share(map, band, y, [=](int x, int count, uint32_t index) HWY_ATTR {
    copy_share(row + x, count, values + index);
  });
}

void gather_row(const int32_t* values, const LevelMap& map, int band, int y, int32_t* row) {
  for_each_share(map, band, y, [=](int x, int count, uint32_t index) HWY_ATTR {
    copy_share(values + index, count, row + x);
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(split_row);
HWY_EXPORT(merge_row);
HWY_EXPORT(lift_row);
HWY_EXPORT(scatter_row);
HWY_EXPORT(gather_row);

void split_row(const SampleRow& from, int shift, SplitRow to) {
  HWY_DYNAMIC_DISPATCH(split_row)(from, shift, to);
}

void merge_row(SplitRow from, int shift, const SampleRow& to) {
  HWY_DYNAMIC_DISPATCH(merge_row)(from, shift, to);
}

void lift_row(Wavelet wavelet, Direction direction, int step, const int32_t* const* sources,
              int32_t* target, int count) {
  HWY_DYNAMIC_DISPATCH(lift_row)(wavelet, direction, step, sources, target, count);
}

void scatter_row(const int32_t* row, const LevelMap& map, int band, int y, int32_t* values) {
  HWY_DYNAMIC_DISPATCH(scatter_row)(row, map, band, y, values);
}

void gather_row(const int32_t* values, const LevelMap& map, int band, int y, int32_t* row) {
  HWY_DYNAMIC_DISPATCH(gather_row)(values, map, band, y, row);
}

}  // namespace wavebrook::cpu
#endif
