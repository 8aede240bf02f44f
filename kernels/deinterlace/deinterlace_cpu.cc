// Lanes are twice as wide as the samples.
#include "kernels/deinterlace/rows.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/deinterlace/deinterlace_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void estimate_row(const FieldPlanes<Sample>& from, int y, Sample* to) {
  using Weights = DeinterlaceWeights;
  const hn::ScalableTag<hwy::MakeSigned<hwy::MakeWide<Sample>>> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const Taps<const Sample*> rows = from.taps(y, [](const Sample* row) { return row; });
  const auto blend_offset = hn::Set(d, from.blend_offset);
  const int extra_bits = sizeof(Sample) == 1 ? 0 : from.extra_bits;
  const auto min_reach = hn::Set(d, from.min_reach);
  const auto peak = hn::Set(d, from.peak);

  for_each_vector(d, from.frame.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto at = [&](const Sample* row) WB_VECTOR_LAMBDA {
      return hn::PromoteTo(d, load_up_to(narrow, row + x, count));
    };
    const auto in_time = [&](int i)
                             WB_VECTOR_LAMBDA { return at(rows.before[i]) + at(rows.after[i]); };
    const auto above = at(rows.kept[1]);
    const auto below = at(rows.kept[2]);
    const auto before = at(rows.before[2]);
    const auto after = at(rows.after[2]);

    const auto curvature = above + below - at(rows.kept[0]) - at(rows.kept[3]);
    const auto change = hn::Abs(before - after);
    const auto two_above = in_time(1);
    const auto two_below = in_time(3);
    const auto excess = hn::ShiftRightSame(change - hn::Abs(above - below), extra_bits);
    const auto share_moving =
        hn::Clamp(excess + blend_offset, hn::Zero(d), hn::Set(d, Weights::kBlend));
    const auto moving = hn::ShiftRight<6>(hn::Set(d, Weights::kSharpenMoving) * curvature);
    const auto steady =
        hn::ShiftRight<6>(hn::Set(d, Weights::kSharpenSteady) * curvature +
                          hn::Set(d, Weights::kOwnRow) * (before + after) +
                          hn::Set(d, Weights::kTwoRowsOff) * (two_above + two_below) +
                          hn::Set(d, Weights::kFourRowsOff) * (in_time(0) + in_time(4)));
    const auto detail =
        steady + hn::ShiftRight<Weights::kBlendBits>(share_moving * (moving - steady) +
                                                     hn::Set(d, Weights::kBlend / 2));
    const auto interpolated = hn::ShiftRight<1>(above + below + detail + hn::Set(d, 1));

    const auto drift =
        hn::Max(hn::Abs(at(rows.previous[0]) - above) + hn::Abs(at(rows.previous[1]) - below),
                hn::Abs(at(rows.next[0]) - above) + hn::Abs(at(rows.next[1]) - below));
    const auto motion = hn::ShiftRight<3>(change + drift + drift + hn::Set(d, 6)) + min_reach;
    const auto woven = hn::ShiftRight<1>(before + after);
    const auto tooth_above = hn::ShiftRight<1>(two_above) - above;
    const auto tooth_below = hn::ShiftRight<1>(two_below) - below;
    const auto comb =
        hn::Max(hn::Min(woven - hn::Max(above, below), hn::Max(tooth_above, tooth_below)),
                hn::Neg(hn::Max(woven - hn::Min(above, below), hn::Min(tooth_above, tooth_below))));
    const auto reach = hn::Clamp(hn::Set(d, Weights::kReachPerComb) * comb, motion,
                                 hn::Set(d, Weights::kMaxReachPerMotion) * motion);

    const auto result = hn::Min(hn::Clamp(interpolated, woven - reach, woven + reach), peak);
    store_up_to(hn::DemoteTo(narrow, result), narrow, to + x, count);
  });
}

void deinterlace_strip(const FieldSource& source, const AnyPlane& to, int top, int bottom) {
  with_sample_type(to, [&]<class Sample>(Sample /*zero*/) {
    const FieldPlanes<Sample> from(source);
    for (int y = top; y < bottom; ++y) {
      if (y % 2 == from.kept_parity) {
        std::copy_n(from.frame.row(y), to.size.width, to.as<Sample>().row(y));
      } else {
        estimate_row(from, y, to.as<Sample>().row(y));
      }
    }
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(deinterlace_strip);
}

void wavebrook::cpu_fill_missing_rows(Stream& /*stream*/, const FieldSource& from,
                                      const AnyPlane& to) {
  using namespace cpu;
  for_each_strip(to.size.height, 2, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(deinterlace_strip)(from, to, top, bottom);
  });
}
#endif
