// Predictions are averaged as bytes, and weighted in 16 bits. Candidates often repeat, so each
// window remembers which it has tried.

#include "kernels/decision/superblock.h"
#include "kernels/runtime/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/decision/decision_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<int16_t>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kLanes = kLanesOf<D>;
constexpr hn::Rebind<uint8_t, D> bytes;

// Gives each lane its right neighbour, or 0 at the end of a tile.
HWY_INLINE V next_in_tile(V values) {
  static_assert(kErrorTile * sizeof(int16_t) == sizeof(uint64_t));
  return hn::BitCast(d, hn::ShiftRight<16>(hn::BitCast(hn::Repartition<uint64_t, D>(), values)));
}

class VectorMeter : public SerialMeter<VectorMeter> {
 public:
  using SerialMeter::SerialMeter;

  void load_source(BlockSquare all) {
    all_ = all;
    const PlaneView<uint8_t> source = job().source[0];
    const int span = job().grid.across.span(all.blocks);
    const int left = job().grid.across.start(all.column);
    const int top = job().grid.down.start(all.row);
    const int begin = std::max(left, 0);
    if (left < 0 || top < 0 || left + span > source.size.width || top + span > source.size.height)
      std::memset(errors_, 0, sizeof errors_);
    for (int y = std::max(top, 0); y < std::min(top + span, source.size.height); ++y) {
      for (int x = begin; x < std::min(left + span, source.size.width); x += kLanes) {
        const V samples =
            hn::PromoteTo(d, load_up_to(bytes, source.row(y) + x, source.size.width - x));
        hn::StoreU(hn::ShiftLeft<6>(samples), d, &errors_[y - top][x - left]);
      }
    }
  }

  void focus(BlockSquare window) {
    window_ = window;
    filled_ = 0;
    span_ = job().grid.across.span(window.blocks);
    across_ = weights_for(job().grid.across, window.column, window.blocks, at_edge_[0]);
    down_ = weights_for(job().grid.down, window.row, window.blocks, at_edge_[1]);
    const int top = job().grid.down.start(window.row);
    first_row_ = std::max(-top, 0) & -kErrorTile;
    end_row_ = std::min(span_, job().grid.down.samples - top);
  }

  void add(const Motion& motion, int sign) {
    row_step_ = 1;
    for_each_band_of(
        motion, [&](int16_t* errors, const auto& weighted, int /*columns*/) WB_VECTOR_LAMBDA {
          for (int j = 0; j < kErrorTile; ++j) {
            const V old = hn::LoadU(d, errors + j * kStride);
            hn::StoreU(sign > 0 ? old + weighted(j) : old - weighted(j), d, errors + j * kStride);
          }
        });
  }

  bool is_new(const Motion& motion) {
    const uint64_t print = fingerprint(motion);
    const int slot = slot_of(print);
    if ((filled_ >> slot & 1) != 0 && tried_[slot] == print) return false;
    filled_ |= uint64_t{1} << slot;
    tried_[slot] = print;
    return true;
  }

  uint32_t error_with(const Motion& motion, int row_step) {
    const hn::Repartition<int32_t, D> wide;
    row_step_ = row_step;
    auto sums = hn::Zero(wide);
    auto more_sums = sums;

    for_each_band_of(
        motion, [&](const int16_t* errors, const auto& weighted, int columns) WB_VECTOR_LAMBDA {
          const V inside = hn::IfThenElseZero(hn::FirstN(d, columns), hn::Set(d, 1));
          const V has_right = next_in_tile(inside);
          const auto add = [&](V value, V counts) WB_VECTOR_LAMBDA {
            sums = hn::ReorderWidenMulAccumulate(wide, hn::Abs(value), counts, sums, more_sums);
          };
          V above = hn::Zero(d);
          WB_UNROLL
          for (int j = 0; j < kErrorTile; ++j) {
            const V error = hn::LoadU(d, errors + j * kStride) - weighted(j);
            add(error, inside);
            add(error - next_in_tile(error), has_right);
            if (j > 0) add(error - above, inside);
            above = error;
          }
        });
    return hn::GetLane(hn::SumOfLanes(wide, sums + more_sums)) * row_step;
  }

 private:
  static constexpr int kStride = round_up(kMaxWindow + kLanes, kLanes);
  using Weights = std::array<int16_t, kStride>;

  // Away from the edges, all windows of a size are alike.
  const int16_t* weights_for(const BlockAxis& axis, int first, int count, Weights& at_edge) {
    const bool is_inner = first > 0 && first + count < axis.blocks &&
                          axis.start(first) + axis.span(count) <= axis.samples;
    Weights& weights = is_inner ? inner_[count / 2] : at_edge;
    if (is_inner && weights[0] != 0) return weights.data();
    for (int i = 0; i < round_up(axis.span(count), kLanes); ++i)
      weights[i] = axis.weight(first, count, i);
    return weights.data();
  }

  template <class Visit, class Predict>
  HWY_INLINE void sweep(const Visit& visit, const Predict& predict) {
    const int separation = job().grid.across.separation;
    const int stride = job().references[0].stride;
    const int end_row = end_row_;
    const int step = row_step_ * kErrorTile;
    const int16_t* down = down_;
    int16_t* origin = &errors_[(window_.row - all_.row) * separation]
                              [(window_.column - all_.column) * separation];
    for (int i = 0; i < span_; i += kLanes) {
      const V across = hn::LoadU(d, across_ + i);
      for (int top = (first_row_ + step - kErrorTile) & -step; top < end_row; top += step) {
        const auto weighted = [&](int j) WB_VECTOR_LAMBDA {
          return across * hn::Set(d, down[top + j]) *
                 hn::PromoteTo(d, predict((top + j) * stride + i));
        };
        visit(origin + top * kStride + i, weighted, span_ - i);
      }
    }
  }

  template <class Use>
  HWY_INLINE void with_sampler(const Motion& motion, int reference, const Use& use) const {
    const Fetch fetch(job().references[reference], job().grid.across.start(window_.column),
                      job().grid.down.start(window_.row), motion.vector(reference), job().grid,
                      job().precision);
    if (fetch.fraction_x == 0 && fetch.fraction_y == 0)
      return use([&](int offset)
                     WB_VECTOR_LAMBDA { return hn::LoadU(bytes, fetch.corners[0] + offset); });
    use([&](int offset) WB_VECTOR_LAMBDA {
      return hn::AverageRound(hn::LoadU(bytes, fetch.corners[0] + offset),
                              hn::LoadU(bytes, fetch.corners[3] + offset));
    });
  }

  template <class Visit>
  HWY_INLINE void for_each_band_of(const Motion& motion, const Visit& visit) {
    if (motion.references == 0) {
      const auto flat = hn::Set(bytes, motion.dc[0] + 128);
      return sweep(visit, [&](int /*offset*/) WB_VECTOR_LAMBDA { return flat; });
    }
    with_sampler(motion, motion.uses(0) ? 0 : 1, [&](const auto& one) WB_VECTOR_LAMBDA {
      if (motion.references != 3) return sweep(visit, one);
      with_sampler(motion, 1, [&](const auto& other) WB_VECTOR_LAMBDA {
        sweep(visit, [&](int offset)
                         WB_VECTOR_LAMBDA { return hn::AverageRound(one(offset), other(offset)); });
      });
    });
  }

  BlockSquare all_{}, window_{};
  int span_ = 0, first_row_ = 0, end_row_ = 0, row_step_ = 1;
  const int16_t* across_ = nullptr;
  const int16_t* down_ = nullptr;
  Weights inner_[3] = {}, at_edge_[2] = {};
  uint64_t tried_[kTriedSlots] = {};
  uint64_t filled_ = 0;  // Each slot has a bit.
  HWY_ALIGN int16_t errors_[kMaxWindow][kStride] = {};
};

void improve_row(const DecisionJob& job, DecisionPass pass, int parities, int y) {
  VectorMeter meter(job);
  for (int x = 0; x < class_size(job.grid, parities).width; ++x)
    SuperblockSearch(job, meter, parities, x, y).run(pass);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(improve_row);

}  // namespace wavebrook::cpu

void wavebrook::cpu_improve_motion(Stream& /*stream*/, const DecisionJob& job, DecisionPass pass,
                                   int parities) {
  using namespace cpu;
  parallel_for(class_size(job.grid, parities).height, [&](int y) {
    HWY_DYNAMIC_DISPATCH(improve_row)(job, pass, parities, y);
  });
}

void wavebrook::cpu_seed_motion(Stream& /*stream*/, const DecisionJob& job) {
  parallel_for(job.blocks.size.height, [&](int y) {
    for (int x = 0; x < job.blocks.size.width; ++x) seed_block(job, x, y);
  });
}
#endif
