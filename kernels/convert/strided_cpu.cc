// The usual steps are constants, so that the compiler makes vector loops of them.
#include "kernels/convert/strided.h"
#include "kernels/runtime/cpu/strips_cpu.h"

namespace wavebrook {
namespace {

template <class From, class To>
void copy_row(const From* __restrict from, std::ptrdiff_t from_step, To* __restrict to,
              std::ptrdiff_t to_step, int count) {
  const auto copy = [&](auto in, auto out) {
    for (std::ptrdiff_t x = 0; x < count; ++x) to[x * out] = static_cast<To>(from[x * in]);
  };
  constexpr std::integral_constant<int, 1> kPlain;
  constexpr std::integral_constant<int, 3> kOfPixels;
  if (from_step == 1 && to_step == 1) return copy(kPlain, kPlain);
  if (from_step == 3 && to_step == 1) return copy(kOfPixels, kPlain);
  copy(from_step, to_step);
}

}  // namespace

void cpu_copy_strided(Stream& /*stream*/, const StridedArray& from, const StridedArray& to) {
  with_element_type(from, [&]<class From>(From /*zero*/) {
    with_element_type(to, [&]<class To>(To /*zero*/) {
      cpu::for_each_strip(to.size.height, 1, [&](int top, int bottom) {
        for_each_position({to.channels, bottom - top}, [&](int channel, int y) {
          copy_row(reinterpret_cast<const From*>(from.at(0, top + y, channel)),
                   from.column_step / from.element_bytes,
                   reinterpret_cast<To*>(to.at(0, top + y, channel)),
                   to.column_step / to.element_bytes, to.size.width);
        });
      });
    });
  });
}

}  // namespace wavebrook
