#include "kernels/haar/haar.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/haar/haar_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<int16_t>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kSpan = 2 * kLanesOf<D>;

// Adding 1 before the shift could overflow.
HWY_INLINE V half_rounded_up(V value) { return value - hn::ShiftRight<1>(value); }

HWY_INLINE void split(V& low, V& high) {
  high -= low;
  low += half_rounded_up(high);
}

HWY_INLINE void join(V& low, V& high) {
  low -= half_rounded_up(high);
  high += low;
}

HWY_INLINE void load_pairs(PlaneView<int16_t> whole, int x, int y, V& even, V& odd) {
  const int16_t* row = whole.row(std::min(y, whole.size.height - 1));
  if (HWY_LIKELY(x + kSpan <= whole.size.width)) return hn::LoadInterleaved2(d, row + x, even, odd);
  int16_t edge[kSpan];
  for (int i = 0; i < kSpan; ++i) edge[i] = row[std::min(x + i, whole.size.width - 1)];
  hn::LoadInterleaved2(d, edge, even, odd);
}

HWY_INLINE void store_pairs(V even, V odd, PlaneView<int16_t> whole, int x, int y) {
  if (y >= whole.size.height) return;
  const int room = whole.size.width - x;
  if (HWY_LIKELY(room >= kSpan)) return hn::StoreInterleaved2(even, odd, d, whole.row(y) + x);
  int16_t edge[kSpan];
  hn::StoreInterleaved2(even, odd, d, edge);
  std::copy_n(edge, room, whole.row(y) + x);
}

void split_strip(HaarLevel level, int top, int bottom) {
  for (int y = top; y < bottom; ++y) {
    for_each_vector(d, level.bands[0].size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      V cell[4];
      for (int i = 0; i < 4; i += 2) {
        load_pairs(level.whole, 2 * x, 2 * y + i / 2, cell[i], cell[i + 1]);
        split(cell[i], cell[i + 1]);
      }
      split(cell[0], cell[2]);
      split(cell[1], cell[3]);
      for (int i = 0; i < 4; ++i) store_up_to(cell[i], d, level.bands[i].row(y) + x, count);
    });
  }
}

void join_strip(HaarLevel level, int top, int bottom) {
  for (int y = top; y < bottom; ++y) {
    for_each_vector(d, divide_up(level.whole.size.width, 2),
                    [&](int x, int count) WB_VECTOR_LAMBDA {
                      V cell[4];
                      for (int i = 0; i < 4; ++i)
                        cell[i] = load_up_to(d, level.bands[i].row(y) + x, count);
                      join(cell[0], cell[2]);
                      join(cell[1], cell[3]);
                      for (int i = 0; i < 4; i += 2) {
                        join(cell[i], cell[i + 1]);
                        store_pairs(cell[i], cell[i + 1], level.whole, 2 * x, 2 * y + i / 2);
                      }
                    });
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(split_strip);
HWY_EXPORT(join_strip);
}  // namespace wavebrook::cpu

void wavebrook::cpu_haar_split(Stream& /*stream*/, const HaarLevel& level) {
  using namespace cpu;
  for_each_strip(level.bands[0].size.height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(split_strip)(level, top, bottom);
  });
}

void wavebrook::cpu_haar_join(Stream& /*stream*/, const HaarLevel& level) {
  using namespace cpu;
  for_each_strip(level.bands[0].size.height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(join_strip)(level, top, bottom);
  });
}
#endif
