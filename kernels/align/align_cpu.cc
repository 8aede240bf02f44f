// A vector holds a row of a search window, or of a cell. Vectors that are the same are tried, and
// interpolated, only once.
#include <atomic>

#include "kernels/align/align.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/align/align_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/motion/differences_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

void pad_luma_strip(const AnyPlane& from, PlaneView<uint8_t> to, int top, int bottom) {
  const hn::ScalableTag<uint16_t> d;
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  const auto [width, height] = from.size;
  for (int y = top; y < bottom; ++y) {
    const int inside = std::clamp(y, 0, height - 1);
    if (from.bit_depth == 8) {
      std::copy_n(from.as<uint8_t>().row(inside), width, to.row(y));
    } else {
      for_each_vector(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
        const auto high = hn::ShiftRightSame(
            load_up_to(d, from.as<uint16_t>().row(inside) + x, count), from.bit_depth - 8);
        store_up_to(hn::DemoteTo(narrow, hn::BitCast(hn::RebindToSigned<decltype(d)>(), high)),
                    narrow, to.row(y) + x, count);
      });
    }
    repeat_ends(to.row(y), width, kSearchMargin);
  }
}

// The costs of a window at kAcross neighbouring vectors of a row, the first of which is `other`.
template <int kAcross>
HWY_INLINE void window_costs(const uint8_t* own, const uint8_t* other, std::ptrdiff_t stride,
                             int* costs) {
  using D = hn::CappedTag<uint8_t, kAlignWindow>;
  const hn::Repartition<uint64_t, D> wide;
  hn::Vec<decltype(wide)> sums[kAcross];
  for (auto& sum : sums) sum = hn::Zero(wide);
#pragma GCC unroll 4
  for (int y = 0; y < kAlignWindow; ++y, own += stride, other += stride) {
    for (int x = 0; x < kAlignWindow; x += kLanesOf<D>) {
      const auto samples = hn::LoadU(D(), own + x);
      WB_UNROLL
      for (int i = 0; i < kAcross; ++i)
        sums[i] += sum_differences(hn::LoadU(D(), other + x + i), samples);
    }
  }
  for (int i = 0; i < kAcross; ++i)
    costs[i] = static_cast<int>(hn::GetLane(hn::SumOfLanes(wide, sums[i])));
}

class SearchWindow {
 public:
  SearchWindow(const FineSearch& job, int layer, int column, int row)
      : stride_(job.luma.first.stride),
        own_(job.luma[0].row(row * kAlignBlock - kAlignBlock / 2) + column * kAlignBlock -
             kAlignBlock / 2),
        other_(own_ + layer * job.luma.step) {}

  int cost(int dx, int dy) const { return cost_at(other_ + dy * stride_ + dx); }
  int self_cost() const { return cost_at(own_ + FineSearch::kSelfShift * (stride_ + 1)); }
  void costs_around(Shift middle, int (&costs)[9]) const {
    for (int j = 0; j < 3; ++j)
      window_costs<3>(own_, other_ + (middle.dy + j - 1) * stride_ + middle.dx - 1, stride_,
                      costs + 3 * j);
  }

 private:
  HWY_NOINLINE int cost_at(const uint8_t* samples) const {
    int cost = 0;
    window_costs<1>(own_, samples, stride_, &cost);
    return cost;
  }

  std::ptrdiff_t stride_;
  const uint8_t *own_, *other_;
};

// Returns the block's vote.
int match_block_finely(const FineSearch& job, int layer, int column, int row) {
  const SearchWindow window(job, layer, column, row);
  Shift starts[FineSearch::kStarts];
  int best = INT32_MAX;
  for (int i = 0; i < FineSearch::kStarts; ++i) {
    starts[i] = job.start(layer, column, row, i);
    if (std::find(starts, starts + i, starts[i]) != starts + i) continue;
    best = std::min(best, FineSearch::start_key(window.cost(starts[i].dx, starts[i].dy), i));
  }
  const Shift start = starts[best % 8];

  int costs[9];
  window.costs_around(start, costs);
  best = INT32_MAX;
  for (int i = 0; i < 9; ++i) best = std::min(best, FineSearch::step_key(costs[i], i));
  const int across = best % 16 % 3;
  const int down = best % 16 / 3;

  const auto cost = [&](int i, int j) {
    const bool is_known = i >= 0 && i < 3 && j >= 0 && j < 3;
    return is_known ? costs[3 * j + i] : window.cost(start.dx + i - 1, start.dy + j - 1);
  };
  const int least = cost(across, down);
  job.motion[layer].row(row)[column] = {
      static_cast<int16_t>(
          8 * (start.dx + across - 1) +
          FineSearch::fraction(cost(across - 1, down), least, cost(across + 1, down))),
      static_cast<int16_t>(
          8 * (start.dy + down - 1) +
          FineSearch::fraction(cost(across, down - 1), least, cost(across, down + 1)))};
  return FineSearch::vote(least, window.self_cost());
}

template <class Sample, int kWidth>
class CellWarper {
 public:
  CellWarper(const Warp& job, int layer)
      : job_(job), layer_(layer), from_(job.from.at[layer].as<Sample>()), height_(job.cell.height) {
    for (int x = 0; x < kWidth; ++x) across_[x] = Warp::overlap(x, kWidth);
    for (int y = 0; y < height_; ++y) down_[y] = Warp::overlap(y, height_);
    for_each_position({Warp::kTaps, 8}, [&](int i, int k) { taps_[k][i] = Warp::tap(i, k); });
  }

  void warp(int column, int row) {
    const int left = column * kWidth - kWidth / 2;
    const int top = row * height_ - height_ / 2;
    Shift shifts[4];
    const int16_t* moved[4];
    for (int corner = 0; corner < 4; ++corner) {
      shifts[corner] = job_.shift(layer_, column, row, corner);
      const auto first = std::find(shifts, shifts + corner, shifts[corner]) - shifts;
      if (first == corner) interpolate(left, top, shifts[corner], moved_[corner]);
      moved[corner] = moved_[first];
    }
    blend(moved, job_.to[layer_].row(top) + left);
  }

 private:
  using D = hn::CappedTag<int16_t, kWidth>;
  using V = hn::Vec<D>;
  static constexpr int kExtra = Warp::kTaps - 1;

  HWY_INLINE V load(const Sample* samples, int spare_bits) const {
    const V wide = load_widened(D(), samples);
    if constexpr (sizeof(Sample) == 1) return hn::ShiftLeft<kAlignedBits - 8>(wide);
    const auto full = hn::BitCast(hn::RebindToUnsigned<D>(), hn::ShiftLeftSame(wide, spare_bits));
    return hn::BitCast(D(), hn::ShiftRight<16 - kAlignedBits>(full));
  }

  // The samples that a cell needs from (x, y) on. Beyond the plane's edge they are copied.
  PlaneView<const Sample> patch_at(int x, int y) {
    const auto [width, height] = from_.size;
    if (x >= 0 && y >= 0 && x + kWidth + kExtra <= width && y + height_ + kExtra <= height)
      return {from_.row(y) + x, {}, from_.stride};
    for_each_position({kWidth + kExtra, height_ + kExtra}, [&](int i, int j) {
      patch_[j * (kWidth + kExtra) + i] =
          from_.row(std::clamp(y + j, 0, height - 1))[std::clamp(x + i, 0, width - 1)];
    });
    return {patch_, {}, kWidth + kExtra};
  }

  void interpolate(int left, int top, Shift shift, int16_t* HWY_RESTRICT to) {
    const PlaneView<const Sample> patch =
        patch_at(left + (shift.dx >> kShiftBits) - 1, top + (shift.dy >> kShiftBits) - 1);
    const int spare_bits = 16 - job_.from.at[0].bit_depth;
    const int height = height_;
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
      const auto at = [&](int i, int y)
                          WB_VECTOR_LAMBDA { return load(patch.row(y) + x + i, spare_bits); };
      if ((shift.dx & 7) == 0 && (shift.dy & 7) == 0) {
        for (int y = 0; y < height; ++y) hn::StoreU(at(1, y + 1), D(), to + y * kWidth + x);
        continue;
      }
      const auto along = [&](int y) WB_VECTOR_LAMBDA {
        return filter(across, at(0, y), at(1, y), at(2, y), at(3, y));
      };
      V rows[Warp::kTaps] = {along(0), along(1), along(2)};
      for (int y = 0; y < height; ++y) {
        rows[3] = along(y + kExtra);
        hn::StoreU(filter(down, rows[0], rows[1], rows[2], rows[3]), D(), to + y * kWidth + x);
        WB_UNROLL
        for (int j = 0; j < kExtra; ++j) rows[j] = rows[j + 1];
      }
    }
  }

  void blend(const int16_t* const (&moved)[4], int16_t* to) const {
    const auto mix = [](V first, V second, V share) WB_VECTOR_LAMBDA {
      return first + hn::MulFixedPoint15(second - first, share);
    };
    const std::ptrdiff_t stride = job_.to.first.stride;
    for (int x = 0; x < kWidth; x += kLanesOf<D>) {
      const V across = hn::LoadU(D(), across_ + x);
      for (int y = 0, height = height_; y < height; ++y) {
        const auto by = [&](int corner) WB_VECTOR_LAMBDA {
          return hn::LoadU(D(), moved[corner] + y * kWidth + x);
        };
        hn::StoreU(
            mix(mix(by(0), by(1), across), mix(by(2), by(3), across), hn::Set(D(), down_[y])), D(),
            to + y * stride + x);
      }
    }
  }

  const Warp& job_;
  int layer_;
  PlaneView<Sample> from_;
  int height_;
  int16_t across_[kWidth], down_[kAlignBlock], taps_[8][Warp::kTaps];
  alignas(64) int16_t moved_[4][kAlignBlock * kWidth];
  Sample patch_[(kAlignBlock + kExtra) * (kWidth + kExtra)];
};

template <class Sample, int kWidth>
void warp_cell_rows(const Warp& job, int top, int bottom) {
  for (int layer = 0; layer < job.from.count; ++layer) {
    CellWarper<Sample, kWidth> warper(job, layer);
    for_each_position({job.cells().width, bottom - top},
                      [&](int column, int row) { warper.warp(column, top + row); });
  }
}

void warp_strip(const Warp& job, int top, int bottom) {
  with_sample_type(job.from.at[0], [&]<class Sample>(Sample /*zero*/) {
    job.cell.width == kAlignBlock ? warp_cell_rows<Sample, kAlignBlock>(job, top, bottom)
                                  : warp_cell_rows<Sample, kAlignBlock / 2>(job, top, bottom);
  });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(pad_luma_strip);
HWY_EXPORT(match_block_finely);
HWY_EXPORT(warp_strip);
}  // namespace wavebrook::cpu

void wavebrook::cpu_pad_luma(Stream& /*stream*/, const PlaneSet& from, const Layers<uint8_t>& to) {
  using namespace cpu;
  parallel_for(from.count, [&](int layer) {
    HWY_DYNAMIC_DISPATCH(pad_luma_strip)
    (from.at[layer], to[layer], -kSearchMargin, to.size().height + kSearchMargin);
  });
}

void wavebrook::cpu_match_finely(Stream& /*stream*/, const FineSearch& job) {
  using namespace cpu;
  for (int layer = 1; layer < job.motion.count; ++layer) {
    std::atomic<int> votes = 0;
    for_each_strip(job.motion.size().height, 1, [&](int top, int bottom) {
      int sum = 0;
      for_each_position({job.motion.size().width, bottom - top}, [&](int column, int row) {
        sum += HWY_DYNAMIC_DISPATCH(match_block_finely)(job, layer, column, top + row);
      });
      votes += sum;
    });
    job.votes[layer] = votes;
  }
}

void wavebrook::cpu_warp_planes(Stream& /*stream*/, const Warp& job) {
  using namespace cpu;
  for_each_strip(job.cells().height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(warp_strip)(job, top, bottom);
  });
}
#endif
