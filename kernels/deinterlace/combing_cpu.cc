// Lanes are twice as wide as the samples, and a row's sums fit in 32 bits.
#include "kernels/deinterlace/combing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/deinterlace/combing_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
uint64_t measure_field_row(const FieldPair& pair, int y) {
  const hn::ScalableTag<hwy::MakeSigned<hwy::MakeWide<Sample>>> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const hn::ScalableTag<uint32_t> wide;
  const PlaneView<Sample> a = pair.a.as<Sample>(), b = pair.b.as<Sample>();
  auto sums = hn::Zero(wide);
  for_each_vector(d, a.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto at = [&](const Sample* row) WB_VECTOR_LAMBDA {
      return hn::PromoteTo(d, load_up_to(narrow, row + x, count));
    };
    const auto own = at(a.row(y));
    const auto step = pair.measure == FieldPair::Measure::kDifference
                          ? own - at(b.row(y))
                          : at(a.row(y - 1)) + at(a.row(y + 1)) + own + own +
                                hn::ShiftLeft<2>(own - at(b.row(y - 1)) - at(b.row(y)));
    const auto sizes = hn::BitCast(wide, hn::Abs(step));
    sums +=
        sizeof(Sample) == 2 ? sizes : hn::ShiftRight<16>(sizes) + (sizes & hn::Set(wide, 0xFFFF));
  });
  uint32_t lanes[kLanesOf<decltype(wide)>];
  hn::StoreU(sums, wide, lanes);
  uint64_t sum = 0;
  for (const uint32_t lane : lanes) sum += lane;
  return sum;
}

uint64_t measure_field_pair(const FieldPair& pair) {
  uint64_t sum = 0;
  for (int y = pair.first_row(); y < pair.end_row(); ++y)
    sum += pair.a.bit_depth > 8 ? measure_field_row<uint16_t>(pair, y)
                                : measure_field_row<uint8_t>(pair, y);
  return sum;
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(measure_field_pair);
}

void wavebrook::cpu_measure_fields(Stream& /*stream*/, const FieldPairs& pairs, uint64_t* sums) {
  using namespace cpu;
  parallel_for(pairs.count,
               [&](int i) { sums[i] = HWY_DYNAMIC_DISPATCH(measure_field_pair)(pairs.at[i]); });
}
#endif
