// A node's route serves four cells, so the work goes by windows. The even windows of a row of nodes
// then lie side by side, and so do the odd ones, and blending runs along whole rows.
#include "kernels/interpolate/tween.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/interpolate/tween_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

void fill_levels(const AnyPlane& from, PlaneView<int16_t> to) {
  const hn::ScalableTag<uint16_t> d;
  const hn::RebindToSigned<decltype(d)> levels;
  const int width = from.size.width;
  for (int y = -kTweenMargin; y < from.size.height + kTweenMargin; ++y) {
    const int inside = std::clamp(y, 0, from.size.height - 1);
    for_each_vector(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const hn::Rebind<uint8_t, decltype(d)> bytes;
      const auto samples =
          from.bit_depth == 8
              ? hn::PromoteTo(d, load_up_to(bytes, from.as<uint8_t>().row(inside) + x, count))
              : load_up_to(d, from.as<uint16_t>().row(inside) + x, count);
      const auto wide = hn::ShiftLeftSame(samples, 16 - from.bit_depth);
      hn::StoreU(hn::BitCast(levels, hn::ShiftRight<16 - kTweenBits>(wide)), levels, to.row(y) + x);
    });
    repeat_ends(to.row(y), width, kTweenMargin);
  }
}

template <class V>
HWY_INLINE V mix_levels(V first, V second, V share) {
  return first + hn::MulFixedPoint15(second - first, share);
}

template <int kCellWidth, int kCellHeight>
class Tweener {
 public:
  Tweener(const Tween& job, int plane)
      : job_(job),
        plane_(plane),
        stride_(round_up(job.size().width, kSlack) + 3 * kSlack),
        windows_(2 * kHeight * stride_),
        upper_(kCellHeight * stride_),
        odd_shares_(stride_) {
    for (int x = 0; x < stride_; ++x) {
      const int overlap = Tween::overlap(x % kCellWidth, kCellWidth);
      odd_shares_[x] = static_cast<int16_t>(x / kCellWidth % 2 == 0 ? overlap : 32768 - overlap);
    }
  }

  // Makes these rows of cells.
  void run(int top, int bottom) {
    for (int row = top; row <= bottom; ++row) {
      for (int column = 0; column < job_.routes.size.width; ++column) {
        const Route& route = job_.routes.row(row)[column];
        const int x = (column - 1) * kCellWidth, y = (row - 1) * kCellHeight;
        int16_t* to = window_row(column % 2, 0) + x;
        follow(route.forward, x, y, 0, to);
        if (route.backward_share != 0) follow(route.backward, x, y, route.backward_share, to);
      }
      for (int y = 0; y < kCellHeight; ++y) blend_row((row - 1) * kCellHeight + y, y, row > top);
    }
  }

 private:
  static constexpr int kWidth = 2 * kCellWidth, kHeight = 2 * kCellHeight;
  static constexpr int kSlack = 32;
  using D = hn::CappedTag<int16_t, kWidth>;
  using V = hn::Vec<D>;

  int16_t* window_row(int parity, int y) {
    return &windows_[(parity * kHeight + y) * stride_ + kSlack];
  }

  // Filters a vector's width of a window.
  HWY_INLINE void filter(int side, Tween::Reach across, Tween::Reach down, int x, int y,
                         V (&to)[kHeight]) const {
    const PlaneView<int16_t> levels = job_.levels[2 * plane_ + side];
    const int16_t* corner = levels.row(down.first_tap(y)) + across.first_tap(x);
    V taps[kTweenTaps], rows[kHeight + kTweenTaps - 1];
    const auto set_taps = [&](int fraction) WB_VECTOR_LAMBDA {
      WB_UNROLL
      for (int i = 0; i < kTweenTaps; ++i) taps[i] = hn::Set(D(), job_.taps[fraction].at[i]);
    };
    const auto weigh = [&](auto input) WB_VECTOR_LAMBDA {
      V sum = hn::MulFixedPoint15(input(0), taps[0]);
      WB_UNROLL
      for (int i = 1; i < kTweenTaps; ++i) sum += hn::MulFixedPoint15(input(i), taps[i]);
      return sum;
    };
    set_taps(across.fraction());
    for (int j = 0; j < kHeight + kTweenTaps - 1; ++j) {
      const int16_t* row = corner + j * levels.stride;
      rows[j] = weigh([&](int i) WB_VECTOR_LAMBDA { return hn::LoadU(D(), row + i); });
    }
    set_taps(down.fraction());
    WB_UNROLL
    for (int j = 0; j < kHeight; ++j) {
      const V sum = weigh([&](int i) WB_VECTOR_LAMBDA { return rows[j + i]; });
      to[j] = hn::Min(hn::Max(sum, hn::Zero(D())), hn::Set(D(), Tween::kMaxLevel));
    }
  }

  // With a share, the path's window is mixed into the one that is there.
  HWY_NOINLINE void follow(const Path& path, int left, int top, int16_t share, int16_t* to) const {
    const Size size = job_.size();
    const Tween::Reach across[] = {{path.dx[0], kCellWidth, size.width},
                                   {path.dx[1], kCellWidth, size.width}};
    const Tween::Reach down[] = {{path.dy[0], kCellHeight, size.height},
                                 {path.dy[1], kCellHeight, size.height}};
    for (int x = 0; x < kWidth; x += kLanesOf<D>) {
      V sides[2][kHeight];
      hn::Mask<D> sees_column[2];
      for (int side = 0; side < 2; ++side) {
        filter(side, across[side], down[side], left + x, top, sides[side]);
        const V columns = hn::Iota(D(), across[side].nearest(left + x));
        sees_column[side] = hn::And(columns > hn::Set(D(), -1), columns < hn::Set(D(), size.width));
      }
      const V whole = hn::Set(D(), kWholeShare), usual = hn::Set(D(), path.later_share);
      // The first index says whether the earlier picture sees the row, and the second the later.
      const V shares[2][2] = {{usual, hn::IfThenElse(sees_column[1], whole, usual)},
                              {hn::IfThenZeroElse(sees_column[0], usual),
                               hn::IfThenElse(hn::Xor(sees_column[0], sees_column[1]),
                                              hn::IfThenElseZero(sees_column[1], whole), usual)}};
      for (int y = 0; y < kHeight; ++y) {
        const V later_share = shares[down[0].sees(top + y)][down[1].sees(top + y)];
        V level = mix_levels(sides[0][y], sides[1][y], later_share);
        int16_t* place = to + y * stride_ + x;
        if (share != 0) level = mix_levels(hn::LoadU(D(), place), level, hn::Set(D(), share));
        hn::StoreU(level, D(), place);
      }
    }
  }

  // The windows' upper halves finish row `j` of a cell, and their lower halves begin the next.
  void blend_row(int y, int j, bool finishes) {
    const hn::ScalableTag<int16_t> d;
    const AnyPlane to = job_.to.at[plane_];
    const bool is_stored = finishes && y < to.size.height;
    int16_t* upper = &upper_[j * stride_];
    for_each_vector(d, to.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto along = [&](int row) WB_VECTOR_LAMBDA {
        return mix_levels(hn::LoadU(d, window_row(0, row) + x),
                          hn::LoadU(d, window_row(1, row) + x), hn::LoadU(d, &odd_shares_[x]));
      };
      const auto level =
          mix_levels(hn::LoadU(d, upper + x), along(j), hn::Set(d, Tween::overlap(j, kCellHeight)));
      hn::StoreU(along(kCellHeight + j), d, upper + x);
      if (!is_stored) return;
      const hn::RebindToUnsigned<decltype(d)> words;
      const hn::Rebind<uint8_t, decltype(d)> bytes;
      const auto wide = hn::ShiftLeft<16 - kTweenBits>(hn::BitCast(words, level));
      const auto half = hn::Set(words, 32768 >> to.bit_depth);
      const auto samples = hn::ShiftRightSame(hn::SaturatedAdd(wide, half), 16 - to.bit_depth);
      if (to.bit_depth > 8) return store_up_to(samples, words, to.as<uint16_t>().row(y) + x, count);
      store_up_to(hn::DemoteTo(bytes, hn::BitCast(d, samples)), bytes, to.as<uint8_t>().row(y) + x,
                  count);
    });
  }

  const Tween& job_;
  int plane_, stride_;
  std::vector<int16_t> windows_, upper_, odd_shares_;
};

void tween_strip(const Tween& job, int plane, int top, int bottom) {
  constexpr int kHalf = kFlowCell / 2;
  if (job.cell.height == kHalf) return Tweener<kHalf, kHalf>(job, plane).run(top, bottom);
  if (job.cell.width == kHalf) return Tweener<kHalf, kFlowCell>(job, plane).run(top, bottom);
  Tweener<kFlowCell, kFlowCell>(job, plane).run(top, bottom);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(fill_levels);
HWY_EXPORT(tween_strip);
}  // namespace wavebrook::cpu

// Scattered claims gain nothing from vectors.
void wavebrook::cpu_plan_routes(Stream& stream, const Routing& job) {
  reference_plan_routes(stream, job);
}

void wavebrook::cpu_tween_planes(Stream& stream, const Tween& job) {
  using namespace cpu;
  if (job.is_cut()) {
    for (int plane = 0; plane < job.to.count; ++plane)
      copy_plane(stream, job.from.at[2 * plane + job.nearer], job.to.at[plane]);
    return;
  }
  parallel_for(job.from.count, [&](int i) {
    HWY_DYNAMIC_DISPATCH(fill_levels)(job.from.at[i], job.levels[i]);
  });
  for_each_strip(job.routes.size.height - 1, 4, [&](int top, int bottom) {
    for (int plane = 0; plane < job.to.count; ++plane)
      HWY_DYNAMIC_DISPATCH(tween_strip)(job, plane, top, bottom);
  });
}
#endif
