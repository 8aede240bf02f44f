#include "kernels/median/network.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/median/median_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Clang unrolls a loop of many hundred steps too late to keep their values in registers, so each
// loop takes only some.
template <int kSide, int kFirst = 0, class V>
HWY_INLINE void run_steps(V* values) {
  static constexpr const MedianNetwork& kNetwork = kMedianNetwork<kSide>;
  constexpr int kEnd = std::min(kFirst + 128, kNetwork.step_count);
  WB_UNROLL
  for (int i = kFirst; i < kEnd; ++i) {
    const MedianNetwork::Step& step = kNetwork.steps[i];
    values[kNetwork.samples + i] = step.is_max ? extreme<true>(values[step.a], values[step.b])
                                               : extreme<false>(values[step.a], values[step.b]);
  }
  if constexpr (kEnd < kNetwork.step_count) run_steps<kSide, kEnd>(values);
}

template <int kSide, class Sample>
void filter_rows(PlaneView<Sample> from, PlaneView<Sample> to, int channels, int top, int bottom) {
  static constexpr const MedianNetwork& kNetwork = kMedianNetwork<kSide>;
  using D = hn::ScalableTag<Sample>;
  const int margin = kSide / 2 * channels;
  PaddedRows<Sample> padded(from, margin, kNetwork.rows, channels);
  for (int y = top; y < bottom; y += kMedianWindows) {
    const Sample* rows[kNetwork.rows];
    for (int i = 0; i < kNetwork.rows; ++i) rows[i] = padded.row(y + i - kSide / 2) - margin;
    for (int x = 0; x < to.size.width; x += kLanesOf<D>) {
      hn::Vec<D> values[kNetwork.samples + kNetwork.step_count];
      WB_UNROLL
      for (int i = 0; i < kNetwork.samples; ++i) {
        // With a signed index, compilers keep a pointer for each sample and run out of registers.
        const unsigned column = static_cast<unsigned>(x) + i % kSide * channels;
        values[i] = hn::LoadU(D(), rows[i / kSide] + column);
      }
      run_steps<kSide>(values);
      WB_UNROLL
      for (int i = 0; i < kMedianWindows; ++i) {
        if (y + i < bottom)
          store_up_to(values[kNetwork.medians[i]], D(), to.row(y + i) + x, to.size.width - x);
      }
    }
  }
}

void median_of_strip(const AnyPlane& from, const AnyPlane& to, int side, int channels, int top,
                     int bottom) {
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    with_median_side(side, [&]<class Side>(Side /*side*/) {
      filter_rows<Side::value>(from.as<Sample>(), to.as<Sample>(), channels, top, bottom);
    });
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(median_of_strip);
}

void wavebrook::cpu_median_window(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to,
                                  int side, int channels) {
  using namespace cpu;
  for_each_strip(from.size.height, kMedianWindows, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(median_of_strip)(from, to, side, channels, top, bottom);
  });
}
#endif
