// Sums over 4x4 cells first; a window is then four cells. Doubles hold every sum exactly.

#include <vector>

#include "kernels/quality/quality.h"
#include "kernels/runtime/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quality/quality_cpu.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using D = hn::ScalableTag<double>;
using V = hn::Vec<D>;
constexpr D d;
constexpr hn::Rebind<int32_t, D> di;
constexpr int kLanes = hn::MaxLanes(d);

// For a row of cells.
struct CellSums {
  explicit CellSums(int count) : a(count), b(count), squares(count), products(count) {}

  std::vector<double> a, b, squares, products;
};

// The four columns of kLanes cells. Samples past the end of the row count as zero.
template <class Sample>
HWY_INLINE void load_cells(const Sample* row, int x, int width, V (&columns)[kSsimStep]) {
  constexpr int kCount = kSsimStep * kLanes;
  Sample edge[kCount];
  const Sample* samples = row + x;
  if (x + kCount > width) {
    std::fill(std::copy(row + x, row + width, edge), edge + kCount, 0);
    samples = edge;
  }
  const hn::Rebind<Sample, D> narrow;
  hn::Vec<decltype(narrow)> loaded[kSsimStep];
  hn::LoadInterleaved4(narrow, samples, loaded[0], loaded[1], loaded[2], loaded[3]);
  for (int i = 0; i < kSsimStep; ++i) columns[i] = hn::PromoteTo(d, hn::PromoteTo(di, loaded[i]));
}

// Returns the squared error of the row of cells.
template <class Sample>
uint64_t sum_cells(PlaneView<Sample> a, PlaneView<Sample> b, int top, CellSums& cells) {
  V error = hn::Zero(d);
  for (int x = 0, cell = 0; x < a.size.width; x += kSsimStep * kLanes, cell += kLanes) {
    V sum_a = hn::Zero(d), sum_b = sum_a, squares = sum_a, products = sum_a;
    for (int y = top; y < std::min(top + kSsimStep, a.size.height); ++y) {
      V p[kSsimStep];
      V q[kSsimStep];
      load_cells(a.row(y), x, a.size.width, p);
      load_cells(b.row(y), x, a.size.width, q);
      for (int i = 0; i < kSsimStep; ++i) {
        sum_a += p[i];
        sum_b += q[i];
        squares += hn::MulAdd(p[i], p[i], q[i] * q[i]);
        products = hn::MulAdd(p[i], q[i], products);
      }
    }
    hn::StoreU(sum_a, d, &cells.a[cell]);
    hn::StoreU(sum_b, d, &cells.b[cell]);
    hn::StoreU(squares, d, &cells.squares[cell]);
    hn::StoreU(products, d, &cells.products[cell]);
    error += squares - products - products;
  }
  return static_cast<uint64_t>(hn::GetLane(hn::SumOfLanes(d, error)));
}

int64_t sum_windows(const CellSums& upper, const CellSums& lower, int count,
                    SsimConstants constants) {
  const V mean_term = hn::Set(d, static_cast<double>(constants.mean));
  const V variance_term = hn::Set(d, static_cast<double>(constants.variance));
  const V area = hn::Set(d, 4 * kSsimStep * kSsimStep);
  V total = hn::Zero(d);
  for (int i = 0; i < count; i += kLanes) {
    const auto window = [&](auto field) HWY_ATTR {
      const double* above = &(upper.*field)[i];
      const double* below = &(lower.*field)[i];
      return hn::LoadU(d, above) + hn::LoadU(d, above + 1) + hn::LoadU(d, below) +
             hn::LoadU(d, below + 1);
    };
    const V a = window(&CellSums::a);
    const V b = window(&CellSums::b);
    const V mean_squares = a * a + b * b;
    const V covariance = window(&CellSums::products) * area - a * b;
    const V variances = window(&CellSums::squares) * area - mean_squares;
    const V numerator = ((a + a) * b + mean_term) * (covariance + covariance + variance_term);
    const V denominator = (mean_squares + mean_term) * (variances + variance_term);
    const V ssim = hn::Trunc(numerator / denominator * hn::Set(d, kSsimUnit));
    total += hn::IfThenElseZero(hn::FirstN(d, count - i), ssim);
  }
  return static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(d, total)));
}

// The errors of the rows of cells from `first` up to `end`, and the windows that start in them.
PlaneSums sum_strip(const PictureView& a, const PictureView& b, int c, int first, int end) {
  const Size size = a.format.plane_size(c);
  const int whole_across = size.width / kSsimStep;
  const int whole_down = size.height / kSsimStep;
  CellSums upper(whole_across + 2 * kLanes);
  CellSums lower = upper;
  PlaneSums sums;
  for (int row = first; row < end || (row == end && row < whole_down); ++row) {
    const uint64_t error =
        a.format.bit_depth > 8
            ? sum_cells(a.plane<uint16_t>(c), b.plane<uint16_t>(c), kSsimStep * row, lower)
            : sum_cells(a.plane<uint8_t>(c), b.plane<uint8_t>(c), kSsimStep * row, lower);
    if (row < end) sums.squared_error += error;
    if (row > first && row < whole_down) {
      sums.ssim += sum_windows(upper, lower, whole_across - 1, SsimConstants(a.format.bit_depth));
    }
    std::swap(upper, lower);
  }
  return sums;
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook {
namespace cpu {

HWY_EXPORT(sum_strip);

static PlaneSums sum_plane(const PictureView& a, const PictureView& b, int c) {
  constexpr int kRowsPerStrip = 32;
  const int rows = divide_up(a.format.plane_size(c).height, kSsimStep);
  std::vector<PlaneSums> strips(divide_up(rows, kRowsPerStrip));
  parallel_for(static_cast<int>(strips.size()), [&](int strip) {
    const int first = strip * kRowsPerStrip;
    strips[strip] =
        HWY_DYNAMIC_DISPATCH(sum_strip)(a, b, c, first, std::min(first + kRowsPerStrip, rows));
  });
  PlaneSums sums;
  for (const PlaneSums& strip : strips) {
    sums.squared_error += strip.squared_error;
    sums.ssim += strip.ssim;
  }
  return sums;
}

}  // namespace cpu

void cpu_sum_errors(Stream& /*stream*/, const PictureView& a, const PictureView& b,
                    PictureSums* sums) {
  for (int c = 0; c < kComponents; ++c) (*sums)[c] = cpu::sum_plane(a, b, c);
}

}  // namespace wavebrook
#endif
