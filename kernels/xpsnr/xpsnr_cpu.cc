// The rows of a block are widened into a small tile, with the margin that the filter needs. Above
// HD a vector holds every other sample, so that each lane has a cell.
#include "kernels/xpsnr/xpsnr.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/xpsnr/xpsnr_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<int32_t>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kLanes = kLanesOf<D>;

// An area of a plane and a margin around it.
class Tile {
 public:
  static constexpr int kMargin = 2;

  template <class Sample>
  void load(PlaneView<Sample> plane, Area area) {
    left_ = area.left - kMargin;
    top_ = area.top - kMargin;
    const int right = area.right + kMargin, bottom = area.bottom + kMargin;
    stride_ = right - left_;
    samples_.resize(stride_ * (bottom - top_) + 2L * kLanes);
    const int first = std::max(left_, 0), last = std::min(right, plane.size.width);
    for (int y = top_; y < bottom; ++y) {
      const Sample* from = plane.row(std::clamp(y, 0, plane.size.height - 1));
      int32_t* inside = std::fill_n(samples_.data() + (y - top_) * stride_, first - left_, from[0]);
      std::fill_n(std::copy(from + first, from + last, inside), right - last, from[last - 1]);
    }
  }

  template <int kStep>
  HWY_INLINE V at(int x, int y) const {
    const int32_t* first = samples_.data() + (y - top_) * stride_ + x - left_;
    return kStep == 1 ? hn::LoadU(d, first)
                      : hn::ConcatEven(d, hn::LoadU(d, first + kLanes), hn::LoadU(d, first));
  }

 private:
  std::vector<int32_t> samples_;
  int left_ = 0, top_ = 0;
  std::ptrdiff_t stride_ = 0;
};

// The terms are unsigned.
template <int kStep, class TermAt>
HWY_INLINE uint64_t add_up(Area area, TermAt term_at) {
  const hn::Repartition<uint64_t, D> wide;
  auto sum = hn::Zero(wide);
  for (int y = area.top; y < area.bottom; y += kStep) {
    for (int x = area.left; x < area.right; x += kStep * kLanes) {
      const auto pairs = hn::BitCast(
          wide, hn::IfThenElseZero(hn::FirstN(d, divide_up(area.right - x, kStep)), term_at(x, y)));
      sum += hn::ShiftRight<32>(pairs) + (pairs & hn::Set(wide, UINT32_MAX));
    }
  }
  return hn::GetLane(hn::SumOfLanes(wide, sum));
}

template <int kCell>
uint64_t spatial_activity(const Tile& luma, Area interior) {
  return add_up<kCell>(interior, [&](int x, int y) WB_VECTOR_LAMBDA {
    V sum = hn::Zero(d);
    WB_UNROLL
    for (int i = 0; i < 9 * kCell * kCell; ++i) {
      const int across = i % (3 * kCell) - kCell, down = i / (3 * kCell) - kCell;
      sum += hn::Set(d, high_pass_tap(kCell, across, down)) * luma.at<kCell>(x + across, y + down);
    }
    return hn::Abs(sum);
  });
}

template <int kCell>
uint64_t temporal_activity(const Tile (&frames)[3], const int (&earlier_taps)[2], Area area) {
  return add_up<kCell>(area, [&](int x, int y) WB_VECTOR_LAMBDA {
    V sum = hn::Zero(d);
    for (int i = 0; i < kCell * kCell; ++i) {
      const auto in = [&](int age) WB_VECTOR_LAMBDA {
        return frames[age].template at<kCell>(x + i % kCell, y + i / kCell);
      };
      sum += in(0) + hn::Set(d, earlier_taps[0]) * in(1) + hn::Set(d, earlier_taps[1]) * in(2);
    }
    return hn::Abs(sum);
  });
}

template <class Sample>
XpsnrSums sum_block(const XpsnrJob& job, int block, Tile (&tiles)[3]) {
  XpsnrSums sums{};
  // Luma comes last, and its tile stays.
  for (int c = kComponents - 1; c >= 0; --c) {
    const Area area = job.grid.area(c, block);
    tiles[0].load(job.source[c].as<Sample>(), area);
    tiles[1].load(job.decoded[c].as<Sample>(), area);
    sums.squared_errors[c] = add_up<1>(area, [&](int x, int y) WB_VECTOR_LAMBDA {
      const V error = tiles[0].template at<1>(x, y) - tiles[1].template at<1>(x, y);
      return error * error;
    });
  }
  const Area area = job.grid.area(0, block);
  for (int age = 0; age < 2; ++age) tiles[1 + age].load(job.earlier[age].as<Sample>(), area);
  const bool is_fine = job.grid.cell == 1;
  sums.spatial =
      (is_fine ? spatial_activity<1> : spatial_activity<2>)(tiles[0], job.grid.interior(block));
  sums.temporal =
      (is_fine ? temporal_activity<1> : temporal_activity<2>)(tiles, job.earlier_taps, area);
  return sums;
}

void sum_blocks(const XpsnrJob& job, int begin, int end) {
  Tile tiles[3];
  for (int block = begin; block < end; ++block)
    job.sums[block] = (job.grid.format.bit_depth > 8 ? sum_block<uint16_t>
                                                     : sum_block<uint8_t>)(job, block, tiles);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(sum_blocks);
}  // namespace wavebrook::cpu

void wavebrook::cpu_sum_xpsnr_blocks(Stream& /*stream*/, const XpsnrJob& job) {
  using namespace cpu;
  parallel_for(static_cast<int>(job.grid.blocks.area()), job.grid.blocks.width,
               [&](int begin, int end) {
                 HWY_DYNAMIC_DISPATCH(sum_blocks)
                 (job, begin, end);
               });
}
#endif
