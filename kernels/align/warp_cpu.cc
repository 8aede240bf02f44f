// A block's vector serves four cells, so it goes by blocks: a row of one fills a wide vector. The
// even blocks of a row then lie side by side, and so do the odd ones, and blending runs along whole
// rows.
#include "kernels/align/align.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/align/warp_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class D, class Sample>
HWY_INLINE hn::Vec<D> with_aligned_bits(D d, hn::Vec<hn::Rebind<Sample, D>> samples,
                                        int bit_depth) {
  if constexpr (sizeof(Sample) == 1) {
    return hn::ShiftLeft<kAlignedBits - 8>(hn::PromoteTo(d, samples));
  } else {
    return hn::BitCast(
        d, hn::ShiftRight<16 - kAlignedBits>(hn::ShiftLeftSame(samples, 16 - bit_depth)));
  }
}

// Blocks count from 0 for the one that reaches only into the first cell.
template <class Sample, int kCellWidth>
class BlockWarper {
 public:
  explicit BlockWarper(const Warp& job) : job_(job), cell_height_(job.cell.height) {
    for (int x = 0; x < kPieceWidth; ++x) {
      const int overlap = Warp::overlap(x % kCellWidth, kCellWidth);
      odd_shares_[x] = static_cast<int16_t>(x / kCellWidth % 2 == 0 ? overlap : 32768 - overlap);
    }
    for (int y = 0; y < cell_height_; ++y) lower_shares_[y] = Warp::overlap(y, cell_height_);
    for_each_position({Warp::kTaps, 8}, [&](int i, int k) { taps_[k][i] = Warp::tap(i, k); });
  }

  // For these rows of cells.
  void warp(int layer, int top, int bottom) {
    const int cells = job_.cells().width;
    for (int row = top; row <= bottom; ++row) {
      for (int first = 0; first < cells; first += kPieceCells) {
        for (int i = 0; i <= std::min(kPieceCells, cells - first); ++i)
          interpolate(layer, first + i, row,
                      &moved_[i % 2][0][i * kCellWidth + kPieceStart - kCellWidth]);
        blend(layer, first, std::min(kPieceCells, cells - first), row, row > top, row < bottom);
      }
    }
  }

 private:
  static constexpr int kWidth = 2 * kCellWidth;
  static constexpr int kExtra = Warp::kTaps - 1;
  // So many cells at a time stay in the nearest cache.
  static constexpr int kPieceWidth = 256, kPieceCells = kPieceWidth / kCellWidth;
  static constexpr int kPieceStart = 32, kPieceStride = kPieceWidth + 2 * kPieceStart;

  // The samples that a block needs from (x, y) on. At the plane's edge they are copied.
  PlaneView<const Sample> patch_at(PlaneView<Sample> from, int x, int y) {
    const auto [width, height] = from.size;
    const int rows = 2 * cell_height_ + kExtra;
    if (x >= 0 && y >= 0 && x + kWidth + kExtra <= width && y + rows <= height)
      return {from.row(y) + x, {}, from.stride};
    const int first = std::clamp(-x, 0, kWidth + kExtra),
              end = std::clamp(width - x, first, kWidth + kExtra);
    for (int j = 0; j < rows; ++j) {
      const Sample* row = from.row(std::clamp(y + j, 0, height - 1));
      std::fill_n(patch_[j], first, row[0]);
      if (end > first) std::copy_n(row + x + first, end - first, patch_[j] + first);
      std::fill(patch_[j] + end, std::end(patch_[j]), row[width - 1]);
    }
    return {patch_[0], {}, kWidth + kExtra};
  }

  void interpolate(int layer, int column, int row, int16_t* HWY_RESTRICT to) {
    using D = hn::CappedTag<int16_t, kWidth>;
    using V = hn::Vec<D>;
    const Shift shift = job_.shift(layer, column, row, 0);
    const PlaneView<const Sample> patch =
        patch_at(job_.from.at[layer].template as<Sample>(),
                 (2 * column - 3) * kCellWidth / 2 + (shift.dx >> kShiftBits) - 1,
                 (2 * row - 3) * cell_height_ / 2 + (shift.dy >> kShiftBits) - 1);
    const int bit_depth = job_.from.at[0].bit_depth;
    const int height = 2 * cell_height_;
    V across[Warp::kTaps], down[Warp::kTaps];
    for (int i = 0; i < Warp::kTaps; ++i) {
      across[i] = hn::Set(D(), taps_[shift.dx & 7][i]);
      down[i] = hn::Set(D(), taps_[shift.dy & 7][i]);
    }
    const auto filter = [](const V* taps, V a, V b, V c, V d) WB_VECTOR_LAMBDA {
      return hn::MulFixedPoint15(a, taps[0]) + hn::MulFixedPoint15(b, taps[1]) +
             hn::MulFixedPoint15(c, taps[2]) + hn::MulFixedPoint15(d, taps[3]);
    };
    for (int x = 0; x < kWidth; x += kLanesOf<D>) {
      const auto at = [&](int i, int y) WB_VECTOR_LAMBDA {
        return with_aligned_bits<D, Sample>(
            D(), hn::LoadU(hn::Rebind<Sample, D>(), patch.row(y) + x + i), bit_depth);
      };
      const auto filter_down = [&](auto along) WB_VECTOR_LAMBDA {
        V rows[Warp::kTaps] = {along(0), along(1), along(2)};
#pragma GCC unroll 4
        for (int y = 0; y < height; ++y) {
          rows[kExtra] = along(y + kExtra);
          hn::StoreU(filter(down, rows[0], rows[1], rows[2], rows[3]), D(),
                     to + y * kPieceStride + x);
          WB_UNROLL
          for (int j = 0; j < kExtra; ++j) rows[j] = rows[j + 1];
        }
      };
      if ((shift.dx & 7) == 0) {
        filter_down([&](int y) WB_VECTOR_LAMBDA { return at(1, y); });
      } else {
        filter_down([&](int y) WB_VECTOR_LAMBDA {
          return filter(across, at(0, y), at(1, y), at(2, y), at(3, y));
        });
      }
    }
  }

  // The blocks' upper halves finish a row of cells, and their lower halves begin the next.
  void blend(int layer, int first, int cells, int row, bool finishes, bool begins) const {
    const hn::ScalableTag<int16_t> d;
    const auto mix = [](auto one, auto other, auto share)
                         WB_VECTOR_LAMBDA { return one + hn::MulFixedPoint15(other - one, share); };
    for (int y = finishes ? 0 : cell_height_; y < (begins ? 2 : 1) * cell_height_; ++y) {
      int16_t* to = job_.to[layer].row((2 * row - 3) * cell_height_ / 2 + y) +
                    (2 * first - 1) * kCellWidth / 2;
      const bool is_upper = y < cell_height_;
      const auto lower_share = hn::Set(d, lower_shares_[is_upper ? y : 0]);
      for_each_vector(d, cells * kCellWidth, [&](int x, int count) WB_VECTOR_LAMBDA {
        const auto own =
            mix(hn::Load(d, &moved_[0][y][kPieceStart + x]),
                hn::Load(d, &moved_[1][y][kPieceStart + x]), hn::Load(d, odd_shares_ + x));
        store_up_to(is_upper ? mix(load_up_to(d, to + x, count), own, lower_share) : own, d, to + x,
                    count);
      });
    }
  }

  const Warp& job_;
  int cell_height_;
  alignas(64) int16_t moved_[2][2 * kAlignBlock][kPieceStride] = {};
  alignas(64) int16_t odd_shares_[kPieceWidth];
  int16_t lower_shares_[kAlignBlock], taps_[8][Warp::kTaps];
  Sample patch_[2 * kAlignBlock + kExtra][kWidth + kExtra];
};

// The picture itself does not move.
template <class Sample>
void widen_cell_rows(const Warp& job, int top, int bottom) {
  const hn::ScalableTag<int16_t> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const AnyPlane& from = job.from.at[0];
  const auto [width, height] = from.size;
  const int margin = job.cell.width / 2;
  for (int y = (2 * top - 1) * job.cell.height / 2; y < (2 * bottom - 1) * job.cell.height / 2;
       ++y) {
    const Sample* samples = from.as<Sample>().row(std::clamp(y, 0, height - 1));
    int16_t* to = job.to[0].row(y);
    for_each_vector(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
      store_up_to(with_aligned_bits<decltype(d), Sample>(d, load_up_to(narrow, samples + x, count),
                                                         from.bit_depth),
                  d, to + x, count);
    });
    std::fill(to - margin, to, to[0]);
    std::fill(to + width, to + job.cells().width * job.cell.width - margin, to[width - 1]);
  }
}

void warp_strip(const Warp& job, int top, int bottom) {
  with_sample_type(job.from.at[0], [&]<class Sample>(Sample /*zero*/) {
    widen_cell_rows<Sample>(job, top, bottom);
    for (int layer = 1; layer < job.from.count; ++layer) {
      job.cell.width == kAlignBlock
          ? BlockWarper<Sample, kAlignBlock>(job).warp(layer, top, bottom)
          : BlockWarper<Sample, kAlignBlock / 2>(job).warp(layer, top, bottom);
    }
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(warp_strip);
}

void wavebrook::cpu_warp_planes(Stream& /*stream*/, const Warp& job) {
  using namespace cpu;
  for_each_strip(job.cells().height, 4, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(warp_strip)(job, top, bottom);
  });
}
#endif
