#include "kernels/deinterlace/compensate.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/deinterlace/compensate_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void compensate_row(const Compensation& job, int y) {
  using Rules = Compensation;
  constexpr int kExtraBits = kAlignedBits - 8;
  const hn::ScalableTag<int32_t> d;
  const hn::Rebind<int16_t, decltype(d)> shorts;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const Layers<int16_t> aligned = job.aligned;
  const Sample *before = job.before.as<Sample>().row(y), *after = job.after.as<Sample>().row(y);
  Sample* row = job.picture.as<Sample>().row(y);
  const int shift = kAlignedBits + Rules::kShareBits - job.picture.bit_depth;
  const auto peak = hn::Set(d, (1 << job.picture.bit_depth) - 1);

  for_each_vector(d, job.picture.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto at = [&](int layer, int dx, int dy) WB_VECTOR_LAMBDA {
      return hn::LoadU(shorts, aligned[layer].row(y + dy) + x + dx);
    };
    const auto gap = [&](int layer, int dx, int dy) WB_VECTOR_LAMBDA {
      return hn::PromoteTo(d, at(layer, dx, dy) - at(0, dx, dy));
    };
    const auto detail_of = [&](int layer) WB_VECTOR_LAMBDA {
      return hn::ShiftRight<4>(
          hn::Set(d, Rules::kOwnRow) * gap(layer, 0, 0) +
          hn::Set(d, Rules::kOneRowOff) * (gap(layer, 0, -1) + gap(layer, 0, 1)) +
          hn::Set(d, Rules::kTwoRowsOff) * (gap(layer, 0, -2) + gap(layer, 0, 2)));
    };
    const auto across = [&](auto term) WB_VECTOR_LAMBDA {
      return hn::ShiftRight<kExtraBits>(term(-1) + term(0) + term(1));
    };
    const auto miss_of = [&](int layer) WB_VECTOR_LAMBDA {
      return hn::Min(across([&](int dx) WB_VECTOR_LAMBDA {
                       return hn::Abs(gap(layer, dx, -1)) + hn::Abs(gap(layer, dx, 1));
                     }),
                     hn::Set(d, Rules::kMaxMiss));
    };
    const auto share_of = [](auto part, auto rest) WB_VECTOR_LAMBDA {
      return small_quotient(hn::ShiftLeft<Rules::kShareBits>(part), part + rest);
    };

    const auto earlier_miss = miss_of(1), later_miss = miss_of(2);
    const auto earlier_doubt = earlier_miss + hn::Set(d, Rules::kMinMiss);
    const auto later_doubt = later_miss + hn::Set(d, Rules::kMinMiss);
    const auto earlier = detail_of(1);
    const auto detail =
        earlier + hn::ShiftRight<Rules::kShareBits>(
                      share_of(earlier_doubt * earlier_doubt, later_doubt * later_doubt) *
                      (detail_of(2) - earlier));
    const auto activity = across([&](int dx) WB_VECTOR_LAMBDA {
      return hn::PromoteTo(d, hn::Abs(at(0, dx, -1) - at(0, dx, 1)));
    });
    const auto trust = share_of(
        hn::Set(d, Rules::kTolerance) + hn::Set(d, Rules::kTolerancePerActivity) * activity,
        hn::Min(earlier_miss, later_miss));

    const auto samples = [&](const Sample* from) WB_VECTOR_LAMBDA {
      return hn::PromoteTo(d, load_up_to(narrow, from + x, count));
    };
    const auto own = samples(row);
    const auto reach = hn::Set(d, Rules::kReachPerDifference) *
                       hn::Max(hn::Abs(samples(before) - own), hn::Abs(samples(after) - own));
    const auto change = hn::ShiftRightSame(trust * detail + hn::Set(d, 1 << (shift - 1)), shift);
    store_up_to(hn::DemoteTo(narrow, hn::Min(own + hn::Clamp(change, hn::Neg(reach), reach), peak)),
                narrow, row + x, count);
  });
}

void compensate_strip(const Compensation& job, int top, int bottom) {
  with_sample_type(job.picture, [&]<class Sample>(Sample /*zero*/) {
    for (int y = top + 1 - job.kept_parity; y < bottom; y += 2) compensate_row<Sample>(job, y);
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(compensate_strip);
}

void wavebrook::cpu_compensate_missing_rows(Stream& /*stream*/, const Compensation& job) {
  using namespace cpu;
  for_each_strip(job.picture.size.height, 2, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(compensate_strip)(job, top, bottom);
  });
}
#endif
