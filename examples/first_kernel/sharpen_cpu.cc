// A strip of rows for each thread. Padded copies of the rows spare the loop from edges.
#include "examples/first_kernel/sharpen.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "examples/first_kernel/sharpen_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void sharpen_rows(const AnyPlane& from, const AnyPlane& to, int top, int bottom) {
  const hn::ScalableTag<int32_t> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const auto most = hn::Set(d, (1 << to.bit_depth) - 1);
  PaddedRows<Sample> rows(from.as<Sample>(), 1, 3);
  for (int y = top; y < bottom; ++y) {
    const Sample *above = rows.row(y - 1), *row = rows.row(y), *below = rows.row(y + 1);
    Sample* out = to.as<Sample>().row(y);
    for_each_vector(d, from.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto centre = load_widened(d, row + x);
      const auto sharp = hn::ShiftLeft<2>(centre) + centre - load_widened(d, row + x - 1) -
                         load_widened(d, row + x + 1) - load_widened(d, above + x) -
                         load_widened(d, below + x);
      store_up_to(hn::DemoteTo(narrow, hn::Min(sharp, most)), narrow, out + x, count);
    });
  }
}

void sharpen_strip(const AnyPlane& from, const AnyPlane& to, int top, int bottom) {
  (from.bit_depth > 8 ? sharpen_rows<uint16_t> : sharpen_rows<uint8_t>)(from, to, top, bottom);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(sharpen_strip);
}

void wavebrook::cpu_sharpen(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to) {
  using namespace cpu;
  for_each_strip(from.size.height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(sharpen_strip)(from, to, top, bottom);
  });
}
#endif
