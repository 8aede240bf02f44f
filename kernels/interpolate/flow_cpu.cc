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
    const Step start = job_.before.count == 0 ? best_start<FlowPass::kGridStarts>([&](int i) {
      return job_.start(layer_, column_, row_, i);
    })
                                              : best_start<FlowPass::kNeighbours + 1>([&](int i) {
                                                  return i == 0 ? Step() : neighbours_[i - 1];
                                                });
    const Candidates steps = candidates_around(start);
    const int best = best_of(steps, 9);
    const Step step = FlowPass::around(start, best);
    return FlowPass::flow(step, steps.mismatch[best],
                          job_.finds_fractions ? moments(step) : Moments());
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
  struct Candidates {
    alignas(64) int32_t dx[FlowPass::kKeys], dy[FlowPass::kKeys], mismatch[FlowPass::kKeys];
  };

  const uint8_t* window(int layer, Step step) const {
    const Size size = job_.luma.size();
    return job_.luma[layer].row(FlowPass::corner(row_, step.dy, size.height)) +
           FlowPass::corner(column_, step.dx, size.width);
  }

  // Each lane judges a candidate, since branches on their costs would often be mispredicted.
  HWY_INLINE int best_of(const Candidates& candidates, int count) const {
    using D = hn::CappedTag<int32_t, 16>;
    const auto all = [](int value) WB_VECTOR_LAMBDA { return hn::Set(D(), value); };
    auto best = all(INT32_MAX);
    for (int i = 0; i < count; i += kLanesOf<D>) {
      auto roughness = all(0);
      for (const Step neighbour : neighbours_) {
        const auto across = hn::Abs(hn::Load(D(), candidates.dx + i) - all(neighbour.dx));
        const auto down = hn::Abs(hn::Load(D(), candidates.dy + i) - all(neighbour.dy));
        roughness += hn::Min(across + down, all(FlowPass::kMaxRoughness));
      }
      const auto cost =
          hn::Load(D(), candidates.mismatch + i) + roughness * all(FlowPass::kRoughnessCost);
      const auto key = cost * all(FlowPass::kKeys) + hn::Iota(D(), i);
      best = hn::IfThenElse(hn::FirstN(D(), count - i), hn::Min(best, key), best);
    }
    return hn::GetLane(hn::MinOfLanes(D(), best)) % FlowPass::kKeys;
  }

  template <int kCount, class StartAt>
  HWY_INLINE Step best_start(StartAt start_at) const {
    Candidates starts{};
    int packed[kCount], count = 0;
    WB_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Step start = start_at(i);
      packed[i] = start.dy * 65536 + start.dx;
      int repeats = 0;
      for (int j = 0; j < i; ++j) repeats += packed[j] == packed[i] ? 1 : 0;
      starts.dx[count] = start.dx;
      starts.dy[count] = start.dy;
      count += repeats == 0 ? 1 : 0;
    }
    for (int i = 0; i < count; ++i)
      starts.mismatch[i] = mismatch(1 - layer_, {starts.dx[i], starts.dy[i]});
    const int best = best_of(starts, count);
    return {starts.dx[best], starts.dy[best]};
  }

  // Each row of the other picture is loaded once, for all the rows of the window that meet it.
  HWY_INLINE Candidates candidates_around(Step middle) const {
    const hn::Full128<uint8_t> d;
    const hn::Full128<uint64_t> wide;
    const std::ptrdiff_t stride = job_.luma.first.stride;
    const uint8_t* other = window(1 - layer_, middle) - stride - 1;
    hn::Vec<decltype(wide)> sums[9];
    for (auto& sum : sums) sum = hn::Zero(wide);
    WB_UNROLL
    for (int row = 0; row < kFlowWindow + 2; ++row) {
      WB_UNROLL
      for (int i = 0; i < 9; ++i) {
        const int y = row - i / 3;
        if (y < 0 || y >= kFlowWindow) continue;
        sums[i] += sum_differences(hn::LoadU(d, own_ + y * stride),
                                   hn::LoadU(d, other + row * stride + i % 3));
      }
    }
    Candidates steps{};
    WB_UNROLL
    for (int i = 0; i < 9; ++i) {
      steps.dx[i] = FlowPass::around(middle, i).dx;
      steps.dy[i] = FlowPass::around(middle, i).dy;
      steps.mismatch[i] = static_cast<int>(hn::GetLane(hn::SumOfLanes(wide, sums[i])));
    }
    return steps;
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
