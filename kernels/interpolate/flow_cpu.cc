// A vector holds a row of a window. Starts that are the same are tried only once.
#include <atomic>

#include "kernels/interpolate/flow.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/interpolate/flow_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/motion/differences_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

class FlowWindow {
 public:
  FlowWindow(const FlowPass& job, int layer, int column, int row)
      : job_(job), layer_(layer), column_(column), row_(row), own_(window(layer, {})) {
    WB_UNROLL
    for (int i = 0; i < FlowPass::kNeighbours; ++i)
      neighbours_[i] = job.neighbour(layer, column, row, i);
  }

  Flow flow() const {
    const Step start = best_start();
    Choice best;
    // The middle is likely to win, and so spares most of the others their roughness.
    for (const int i : {4, 0, 1, 2, 3, 5, 6, 7, 8}) consider(FlowPass::around(start, i), i, best);
    return FlowPass::flow(best.step, best.mismatch,
                          job_.finds_fractions ? moments(best.step) : Moments());
  }

  int mismatch(int layer, Step step) const {
    const hn::Full128<uint8_t> d;
    const hn::Full128<uint64_t> wide;
    const uint8_t* other = window(layer, step);
    auto sums = hn::Zero(wide);
    WB_UNROLL
    for (int y = 0; y < kFlowWindow; ++y) {
      const std::ptrdiff_t offset = y * job_.luma.first.stride;
      sums += sum_differences(hn::LoadU(d, own_ + offset), hn::LoadU(d, other + offset));
    }
    return static_cast<int>(hn::GetLane(hn::SumOfLanes(wide, sums)));
  }

 private:
  struct Choice {
    int key = INT32_MAX, mismatch = 0;
    Step step;
  };

  const uint8_t* window(int layer, Step step) const {
    const Size size = job_.luma.size();
    return job_.luma[layer].row(FlowPass::corner(row_, step.dy, size.height)) +
           FlowPass::corner(column_, step.dx, size.width);
  }

  HWY_INLINE void consider(Step step, int i, Choice& best) const {
    const int own_mismatch = mismatch(1 - layer_, step);
    if (FlowPass::key(own_mismatch, i) > best.key) return;
    int cost = own_mismatch;
    for (const Step neighbour : neighbours_) cost += FlowPass::roughness(step, neighbour);
    if (FlowPass::key(cost, i) < best.key) best = {FlowPass::key(cost, i), own_mismatch, step};
  }

  Step best_start() const {
    Step starts[FlowPass::kKeys];
    int count = 0;
    for (int i = 0; i < job_.starts(); ++i) {
      const bool is_known = i > 0 && job_.before.count > 0;
      starts[count] = is_known ? neighbours_[i - 1] : job_.start(layer_, column_, row_, i);
      if (std::find(starts, starts + count, starts[count]) == starts + count) ++count;
    }
    if (count == 1) return starts[0];
    Choice best;
    for (int i = count - 1; i >= 0; --i) consider(starts[i], i, best);
    return best.step;
  }

  Moments moments(Step step) const {
    using D = hn::CappedTag<int16_t, kFlowWindow>;
    const hn::Repartition<int32_t, D> wide;
    const std::ptrdiff_t stride = job_.luma.first.stride;
    const uint8_t* other = window(1 - layer_, step);
    hn::Vec<decltype(wide)> sums[5], more[5];
    for (int i = 0; i < 5; ++i) sums[i] = more[i] = hn::Zero(wide);
    const auto add = [&](int i, auto a, auto b) WB_VECTOR_LAMBDA {
      sums[i] = hn::ReorderWidenMulAccumulate(wide, a, b, sums[i], more[i]);
    };
    for (int row = 0; row < kFlowWindow; ++row) {
      for (int column = 0; column < kFlowWindow; column += kLanesOf<D>) {
        const uint8_t* own = own_ + row * stride + column;
        const auto x = load_widened(D(), own + 1) - load_widened(D(), own - 1);
        const auto y = load_widened(D(), own + stride) - load_widened(D(), own - stride);
        const auto t = load_widened(D(), own) - load_widened(D(), other + row * stride + column);
        add(0, x, x);
        add(1, x, y);
        add(2, y, y);
        add(3, x, t);
        add(4, y, t);
      }
    }
    const auto total = [&](int i) WB_VECTOR_LAMBDA {
      return hn::GetLane(hn::SumOfLanes(wide, sums[i] + more[i]));
    };
    return {total(0), total(1), total(2), total(3), total(4)};
  }

  const FlowPass& job_;
  int layer_, column_, row_;
  const uint8_t* own_;
  Step neighbours_[FlowPass::kNeighbours];
};

// Returns the sum of the votes.
int improve_flow_strip(const FlowPass& job, int top, int bottom) {
  int votes = 0;
  for (int row = top; row < bottom; ++row) {
    for (int layer = 0; layer < 2; ++layer) {
      for (int column = 0; column < job.after.size().width; ++column) {
        const FlowWindow window(job, layer, column, row);
        const Flow flow = window.flow();
        job.after[layer].row(row)[column] = flow;
        if (job.votes == nullptr) continue;
        const Step self = {FlowPass::kSelfShift, FlowPass::kSelfShift};
        votes += FlowPass::vote(flow.mismatch, window.mismatch(layer, self));
      }
    }
  }
  return votes;
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(improve_flow_strip);
}

void wavebrook::cpu_improve_flow(Stream& /*stream*/, const FlowPass& job) {
  using namespace cpu;
  std::atomic<int> votes = 0;
  for_each_strip(job.after.size().height, 2, [&](int top, int bottom) {
    votes += HWY_DYNAMIC_DISPATCH(improve_flow_strip)(job, top, bottom);
  });
  if (job.votes != nullptr) *job.votes = votes;
}
#endif
