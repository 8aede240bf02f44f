// Most pictures that have alpha are opaque nearly everywhere, and those parts are only looked at.
#include "kernels/convert/convert.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert/alpha_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void weigh_samples(const Weighing& job, Sample* samples, const Sample* alphas, int count) {
  const hn::ScalableTag<int32_t> d;
  const hn::RebindToFloat<decltype(d)> df;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const auto opaque = hn::Set(df, static_cast<float>(job.opaque()));
  const auto black = hn::Set(d, job.black);
  for_each_vector(d, count, [&](int x, int lanes) WB_VECTOR_LAMBDA {
    const auto given = hn::PromoteTo(d, load_up_to(narrow, samples + x, lanes));
    const auto alpha = hn::ConvertTo(df, hn::PromoteTo(d, load_up_to(narrow, alphas + x, lanes)));
    const auto colour = hn::ConvertTo(df, given - black);
    const auto weighed = job.divides
                             ? hn::IfThenElseZero(alpha > hn::Zero(df), colour * opaque / alpha)
                             : colour * alpha / opaque;
    const auto sample =
        hn::Min(hn::NearestInt(hn::Min(weighed, opaque)) + black, hn::Set(d, job.opaque()));
    const auto result = hn::IfThenElse(hn::RebindMask(d, alpha < opaque), sample, given);
    store_up_to(hn::DemoteTo(narrow, result), narrow, samples + x, lanes);
  });
}

template <class Sample>
void weigh_row(const Weighing& job, int y) {
  const hn::ScalableTag<Sample> d;
  Sample* samples = job.samples.as<Sample>().row(y);
  const Sample* alphas = job.alpha.as<Sample>().row(y);
  const auto opaque = hn::Set(d, static_cast<Sample>(job.opaque()));
  for_each_vector(d, job.samples.size.width, [&](int x, int lanes) WB_VECTOR_LAMBDA {
    if (!hn::AllTrue(d, load_up_to(d, alphas + x, lanes) == opaque))
      weigh_samples(job, samples + x, alphas + x, lanes);
  });
}

void weigh_strip(const Weighing& job, int top, int bottom) {
  const auto weigh = job.samples.bit_depth > 8 ? weigh_row<uint16_t> : weigh_row<uint8_t>;
  for (int y = top; y < bottom; ++y) weigh(job, y);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(weigh_strip);
}

void wavebrook::cpu_weigh_by_alpha(Stream& /*stream*/, const Weighing& job) {
  using namespace cpu;
  for_each_strip(job.samples.size.height, 16, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(weigh_strip)(job, top, bottom);
  });
}
#endif
