// Memory is the limit here, so 128-bit vectors do and no dispatch is needed.
#include <array>

#include <hwy/highway.h>

#include "kernels/orient/orient.h"

namespace wavebrook {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Sample>
PlaneView<Sample> upside_down_if(bool is_wanted, PlaneView<Sample> plane) {
  if (!is_wanted) return plane;
  return {plane.row(plane.size.height - 1), plane.size, -plane.stride};
}

// A perfect shuffle of the rows, once for each bit of an index, transposes a square.
template <class Sample, int kSide = 16 / sizeof(Sample)>
void transpose_square(PlaneView<Sample> from, PlaneView<Sample> to, int x, int y) {
  const hn::Full128<Sample> d;
  std::array<hn::Vec<decltype(d)>, kSide> rows;
  for (int i = 0; i < kSide; ++i) rows[i] = hn::LoadU(d, from.row(x + i) + y);
  for (int bit = 1; bit < kSide; bit *= 2) {
    const auto before = rows;
    for (int i = 0; i < kSide / 2; ++i) {
      rows[2 * i] = hn::InterleaveLower(d, before[i], before[i + kSide / 2]);
      rows[2 * i + 1] = hn::InterleaveUpper(d, before[i], before[i + kSide / 2]);
    }
  }
  for (int i = 0; i < kSide; ++i) hn::StoreU(rows[i], d, to.row(y + i) + x);
}

template <class Sample>
void orient_rows(PlaneView<Sample> from, PlaneView<Sample> to, Orientation how, int top,
                 int bottom) {
  constexpr int kSide = 16 / sizeof(Sample);
  const int width = to.size.width;
  from = upside_down_if(how.transposes && how.flips_across, from);
  to = upside_down_if(how.flips_down, to);
  if (!how.transposes) {
    for (int y = top; y < bottom; ++y) {
      if (how.flips_across) std::reverse_copy(from.row(y), from.row(y) + width, to.row(y));
      if (!how.flips_across) std::copy_n(from.row(y), width, to.row(y));
    }
    return;
  }
  const Size whole{width / kSide * kSide, top + (bottom - top) / kSide * kSide};
  for (int x = 0; x < whole.width; x += kSide) {
    for (int y = top; y < whole.height; y += kSide) transpose_square(from, to, x, y);
  }
  for (int y = top; y < bottom; ++y) {
    for (int x = y < whole.height ? whole.width : 0; x < width; ++x) to.row(y)[x] = from.row(x)[y];
  }
}

}  // namespace

void cpu_orient(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to, Orientation how) {
  constexpr int kRows = 64;  // They use whole cache lines of the source.
  parallel_for(divide_up(to.size.height, kRows), [&](int strip) {
    with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
      orient_rows(from.as<Sample>(), to.as<Sample>(), how, strip * kRows,
                  std::min((strip + 1) * kRows, to.size.height));
    });
  });
}

}  // namespace wavebrook
