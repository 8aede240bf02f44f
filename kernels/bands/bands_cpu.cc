// Most vectors hold nothing above the least threshold, and never look at their neighbours.

#include "kernels/bands/bands.h"
#include "kernels/runtime/cpu/strips_cpu.h"
#include "kernels/runtime/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bands/bands_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<int32_t>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kLanes = kLanesOf<D>;

// From `x`, which may be -1. Lanes outside the band are zero.
HWY_INLINE V load_row(const int32_t* band, Size size, int x, int y) {
  if (y < 0 || y >= size.height) return hn::Zero(d);
  const int32_t* row = band + y * size.width;
  if (HWY_LIKELY(x >= 0)) return load_up_to(d, row + x, size.width - x);
  int32_t lanes[kLanes] = {};
  std::copy_n(row, std::min(kLanes - 1, size.width), lanes + 1);
  return hn::LoadU(d, lanes);
}

HWY_INLINE V company_of(const int32_t* coefficients, const BandQuantiser& how, int x, int y) {
  const Size size = how.band.size;
  const auto points_if = [](V values, int notable, int points) WB_VECTOR_LAMBDA {
    return hn::IfThenZeroElse(hn::Abs(values) < hn::Set(d, notable), hn::Set(d, points));
  };
  V points = hn::Zero(d);
  WB_UNROLL
  for (int i = 0; i < 9; ++i) {
    if (i == 4) continue;
    points += points_if(load_row(coefficients + how.band.start, size, x + i % 3 - 1, y + i / 3 - 1),
                        how.notable, 1 + i % 2);
  }
  if (how.band.level < 2) return points;
  const V parents =
      load_row(coefficients + how.parent_start, {size.width / 2, size.height / 2}, x / 2, y / 2);
  const V doubled =
      hn::TableLookupLanes(parents, hn::IndicesFromVec(d, hn::ShiftRight<1>(hn::Iota(d, 0))));
  return points + points_if(doubled, how.parent_notable, 2);
}

void quantise_strip(const QuantiseJob& job, BandQuantiser how, int top, int bottom) {
  const hn::Rebind<int16_t, D> narrow;
  const V min_threshold = hn::Set(d, how.min_threshold);
  for (int y = top; y < bottom; ++y) {
    const uint32_t row = how.band.start + y * how.band.size.width;
    for_each_vector(d, how.band.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const V values = load_up_to(d, job.coefficients + row + x, count);
      const V magnitude = hn::Min(hn::Abs(values), hn::Set(d, kMaxMagnitude));
      const V scaled = hn::ShiftLeft<ceil_log2(BandQuantiser::kUnit)>(magnitude);
      V level = hn::Zero(d);
      V decoded = level;
      if (!hn::AllTrue(d, scaled < min_threshold)) {
        const V threshold =
            hn::Set(d, how.lone_threshold) -
            hn::Set(d, how.threshold_per_point) * company_of(job.coefficients, how, x, y);
        const auto is_dead = scaled < hn::Max(threshold, min_threshold);
        const V sign = hn::BroadcastSignBit(values);
        level =
            hn::Clamp(hn::ShiftRightSame(
                          magnitude * hn::Set(d, how.reciprocal) + hn::Set(d, how.bias), how.shift),
                      hn::Set(d, 1), hn::Set(d, how.max_level));
        decoded = hn::ShiftRight<2>(level * hn::Set(d, how.dequantiser.factor) +
                                    hn::Set(d, how.dequantiser.bias));
        level = hn::IfThenZeroElse(is_dead, (level ^ sign) - sign);
        decoded = hn::IfThenZeroElse(is_dead, (decoded ^ sign) - sign);
      }
      store_up_to(hn::DemoteTo(narrow, level), narrow, job.levels + row + x, count);
      store_up_to(decoded, d, job.decoded + row + x, count);
    });
  }
}

// Calls visit(position, lanes inside) for the vectors of a codeblock. Both arrays may be read a
// vector past their end.
template <class Visit>
HWY_INLINE void for_each_in(const Band& band, Area area, Visit visit) {
  for (int x = area.left; x < area.right; x += kLanes) {
    const auto is_inside = hn::FirstN(d, area.right - x);
    for (int y = area.top; y < area.bottom; ++y)
      visit(band.start + y * band.size.width + x, is_inside);
  }
}

void collect_row(const QuantiseJob& job, BandQuantiser how, int row, Codeblocked to) {
  const int across = how.codeblocks.counts.width;
  for (int number = row * across; number < (row + 1) * across; ++number) {
    const Area area = how.codeblocks.area(how.band.size, number);
    V any = hn::Zero(d);
    for_each_in(how.band, area, [&](uint32_t at, auto is_inside) WB_VECTOR_LAMBDA {
      any |= hn::IfThenElseZero(is_inside, load_widened(d, job.levels + at));
    });
    uint8_t& is_kept = to.is_kept[how.codeblocks.first + number] = 0;
    if (hn::AllTrue(d, any == hn::Zero(d))) continue;

    V worths = hn::Zero(d);
    for_each_in(how.band, area, [&](uint32_t at, auto is_inside) WB_VECTOR_LAMBDA {
      const V magnitude =
          hn::Min(hn::Abs(hn::LoadU(d, job.coefficients + at)), hn::Set(d, kMaxMagnitude));
      worths += hn::IfThenElseZero(
          hn::And(is_inside, load_widened(d, job.levels + at) != hn::Zero(d)),
          hn::ShiftLeft<ceil_log2(BandQuantiser::kUnit)>(magnitude) - hn::Set(d, how.worthless));
    });
    is_kept = hn::GetLane(hn::SumOfLanes(d, worths)) >= how.min_worth;
    const int width = area.right - area.left;
    int16_t* next = to.levels + CodeblockGrid::start_of(how.band, area);
    for (int y = area.top; y < area.bottom; ++y) {
      const uint32_t at = how.band.start + y * how.band.size.width + area.left;
      if (is_kept != 0) next = std::copy_n(job.levels + at, width, next);
      if (is_kept == 0) std::fill_n(job.decoded + at, width, 0);
    }
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(quantise_strip);
HWY_EXPORT(collect_row);

}  // namespace wavebrook::cpu

void wavebrook::cpu_quantise_bands(Stream& /*stream*/, const QuantiseJob& job) {
  using namespace cpu;
  parallel_for(static_cast<int>(job.bands.size()), [&](int i) {
    for_each_strip(job.bands[i].band.size.height, 64, [&](int top, int bottom) {
      HWY_DYNAMIC_DISPATCH(quantise_strip)(job, job.bands[i], top, bottom);
    });
  });
}

void wavebrook::cpu_collect_codeblocks(Stream& /*stream*/, const QuantiseJob& job, Codeblocked to) {
  using namespace cpu;
  parallel_for(static_cast<int>(job.bands.size()), [&](int i) {
    parallel_for(job.bands[i].codeblocks.counts.height, [&](int row) {
      HWY_DYNAMIC_DISPATCH(collect_row)(job, job.bands[i], row, to);
    });
  });
}

// Levels are sparse, so clearing takes most of the time.
void wavebrook::cpu_dequantise_levels(Stream& /*stream*/, std::span<const CodedLevel> levels,
                                      bool is_intra, std::span<int32_t> coefficients) {
  using namespace cpu;
  for_each_strip(static_cast<int>(coefficients.size()), 1 << 16,
                 [&](int begin, int end) { std::fill_n(&coefficients[begin], end - begin, 0); });
  Dequantiser at_index[kMaxQuantIndex + 1];
  for (int index = 0; index <= kMaxQuantIndex; ++index)
    at_index[index] = band_dequantiser(index, is_intra);
  for_each_strip(static_cast<int>(levels.size()), 1 << 14, [&](int begin, int end) {
    for (const CodedLevel coded : levels.subspan(begin, end - begin)) {
      coefficients[coded.position] = at_index[coded.index](coded.level);
    }
  });
}
#endif
