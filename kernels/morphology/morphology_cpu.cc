// Down the columns for two rows at once, which share all but one row of their windows. Then along
// each row, in passes that triple the width covered.
#include "kernels/morphology/morphology.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/morphology/morphology_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Takes side + 1 rows.
template <bool kDilates, class Sample>
void reduce_columns(const Sample* const* rows, int side, int width, Sample* upper, Sample* lower) {
  const hn::ScalableTag<Sample> d;
  cover_with_vectors(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
    auto common = load_up_to(d, rows[1] + x, count);
    for (int i = 2; i < side; ++i) {
      common = extreme<kDilates>(common, load_up_to(d, rows[i] + x, count));
    }
    hn::StoreU(extreme<kDilates>(common, load_up_to(d, rows[0] + x, count)), d, upper + x);
    hn::StoreU(extreme<kDilates>(common, load_up_to(d, rows[side] + x, count)), d, lower + x);
  });
}

// `to` may be `from`.
template <bool kDilates, class Sample>
void reduce_threes(const Sample* from, int step, int width, Sample* to) {
  const hn::ScalableTag<Sample> d;
  for_each_vector(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto two = extreme<kDilates>(hn::LoadU(d, from + x), hn::LoadU(d, from + x + step));
    store_up_to(extreme<kDilates>(two, hn::LoadU(d, from + x + 2 * step)), d, to + x, count);
  });
}

// `line` starts half a window before the row, and is used up.
template <bool kDilates, class Sample>
void reduce_row(Sample* line, int side, int channels, int width, Sample* to) {
  const int margin = side / 2 * channels;
  repeat_ends(line + margin, width, margin, channels);
  int covered = 1;
  for (; 3 * covered < side; covered *= 3) {
    reduce_threes<kDilates>(line, covered * channels, width + (side - 3 * covered) * channels,
                            line);
  }
  reduce_threes<kDilates>(line, (side - covered) / 2 * channels, width, to);
}

template <bool kDilates, class Sample>
void morph_rows(PlaneView<Sample> from, PlaneView<Sample> to, Morphology how, int top, int bottom) {
  const int width = from.size.width, side = how.side, margin = side / 2 * how.channels;
  std::vector<Sample> upper(width + 2 * margin + kSlackBytes);
  std::vector<Sample> lower = upper;
  const Sample* rows[kMaxMorphologySide + 1] = {};
  for (int y = top; y < bottom; y += 2) {
    for (int i = 0; i <= side; ++i) {
      rows[i] = from.row(std::clamp(y + i - side / 2, 0, from.size.height - 1));
    }
    reduce_columns<kDilates>(rows, side, width, &upper[margin], &lower[margin]);
    reduce_row<kDilates>(upper.data(), side, how.channels, width, to.row(y));
    if (y + 1 < bottom)
      reduce_row<kDilates>(lower.data(), side, how.channels, width, to.row(y + 1));
  }
}

void morph_strip(const AnyPlane& from, const AnyPlane& to, Morphology how, int top, int bottom) {
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    (how.dilates ? morph_rows<true, Sample>
                 : morph_rows<false, Sample>)(from.as<Sample>(), to.as<Sample>(), how, top, bottom);
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(morph_strip);
}

void wavebrook::cpu_morph_window(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to,
                                 Morphology how) {
  using namespace cpu;
  for_each_strip(from.size.height, 2, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(morph_strip)(from, to, how, top, bottom);
  });
}
#endif
