#include <utility>

#include "kernels/median/network.h"
#include "kernels/runtime/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/median/median_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <int kSide, class Sample, int... kSample, int... kStep>
HWY_INLINE void find_medians(const Sample* const* rows, int x,
                             hn::Vec<hn::ScalableTag<Sample>>* out,
                             std::integer_sequence<int, kSample...> /*samples*/,
                             std::integer_sequence<int, kStep...> /*steps*/) {
  constexpr const MedianNetwork& kNetwork = kMedianNetwork<kSide>;
  const hn::ScalableTag<Sample> d;
  // The elements of a list are evaluated in order, so each step can use those before it.
  const hn::Vec<decltype(d)> values[sizeof...(kSample) + sizeof...(kStep)] = {
      hn::LoadU(d, rows[kSample / kSide] + x + kSample % kSide - kSide / 2)...,
      extreme<kNetwork.steps[kStep].is_max>(values[kConstant<kNetwork.steps[kStep].a>],
                                            values[kConstant<kNetwork.steps[kStep].b>])...};
  out[0] = values[kConstant<kNetwork.medians[0]>];
  out[1] = values[kConstant<kNetwork.medians[1]>];
  out[2] = values[kConstant<kNetwork.medians[2]>];
  out[3] = values[kConstant<kNetwork.medians[3]>];
}

template <int kSide, class Sample>
void filter_rows(PlaneView<Sample> from, PlaneView<Sample> to, int top, int bottom) {
  constexpr int kRows = kMedianNetwork<kSide>.rows;
  constexpr int kSteps = kMedianNetwork<kSide>.step_count;
  using D = hn::ScalableTag<Sample>;
  PaddedRows<Sample> padded(from, kSide / 2, kRows);
  for (int y = top; y < bottom; y += kMedianWindows) {
    const Sample* rows[kRows];
    for (int i = 0; i < kRows; ++i) rows[i] = padded.row(y + i - kSide / 2);
    for (int x = 0; x < to.size.width; x += kLanesOf<D>) {
      hn::Vec<D> medians[kMedianWindows];
      find_medians<kSide>(rows, x, medians, std::make_integer_sequence<int, kRows * kSide>(),
                          std::make_integer_sequence<int, kSteps>());
      for (int i = 0; i < std::min(kMedianWindows, bottom - y); ++i) {
        store_up_to(medians[i], D(), to.row(y + i) + x, to.size.width - x);
      }
    }
  }
}

void median_of_strip(const AnyPlane& from, const AnyPlane& to, int side, int top, int bottom) {
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    with_median_side(side, [&]<class Side>(Side /*side*/) {
      filter_rows<Side::value>(from.as<Sample>(), to.as<Sample>(), top, bottom);
    });
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(median_of_strip);
}

void wavebrook::cpu_median(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to, int side) {
  using namespace cpu;
  for_each_strip(from.size.height, kMedianWindows, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(median_of_strip)(from, to, side, top, bottom);
  });
}
#endif
