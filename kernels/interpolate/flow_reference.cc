#include <atomic>
#include <cstdlib>

#include "kernels/interpolate/flow.h"

namespace wavebrook {
namespace {

struct FlowNode {
  int sample(int of_layer, int i, int j) const {
    const Size size = job.luma.size();
    const int x = std::clamp((column - 1) * kFlowCell + i, 0, size.width - 1);
    return job.luma[of_layer].row(std::clamp((row - 1) * kFlowCell + j, 0, size.height - 1))[x];
  }

  int mismatch(int other, Step step) const {
    int sum = 0;
    for_each_position({kFlowWindow, kFlowWindow}, [&](int i, int j) {
      sum += std::abs(sample(layer, i, j) - sample(other, i + step.dx, j + step.dy));
    });
    return sum;
  }

  template <class Candidate>
  Step best_of(int count, Candidate candidate) const {
    int best = INT32_MAX;
    for (int i = 0; i < count; ++i) {
      int cost = mismatch(1 - layer, candidate(i));
      for (int k = 0; k < FlowPass::kNeighbours; ++k)
        cost += FlowPass::roughness(candidate(i), job.neighbour(layer, column, row, k));
      best = std::min(best, FlowPass::key(cost, i));
    }
    return candidate(best % FlowPass::kKeys);
  }

  Moments moments(Step step) const {
    Moments sums;
    for_each_position({kFlowWindow, kFlowWindow}, [&](int i, int j) {
      const int x = sample(layer, i + 1, j) - sample(layer, i - 1, j);
      const int y = sample(layer, i, j + 1) - sample(layer, i, j - 1);
      const int t = sample(layer, i, j) - sample(1 - layer, i + step.dx, j + step.dy);
      sums = {sums.xx + x * x, sums.xy + x * y, sums.yy + y * y, sums.xt + x * t, sums.yt + y * t};
    });
    return sums;
  }

  Flow flow() const {
    const Step start =
        best_of(job.starts(), [&](int i) { return job.start(layer, column, row, i); });
    const Step step = best_of(9, [&](int i) { return FlowPass::around(start, i); });
    return FlowPass::flow(step, mismatch(1 - layer, step),
                          job.finds_fractions ? moments(step) : Moments());
  }

  const FlowPass& job;
  int layer, column, row;
};

}  // namespace

void reference_improve_flow(Stream& /*stream*/, const FlowPass& job) {
  std::atomic<int> votes = 0;
  for_each_position_in_parallel(job.after.size(), [&](int column, int row) {
    for (int layer = 0; layer < 2; ++layer) {
      const FlowNode node{job, layer, column, row};
      const Flow flow = node.flow();
      job.after[layer].row(row)[column] = flow;
      const Step self = {FlowPass::kSelfShift, FlowPass::kSelfShift};
      if (job.votes != nullptr) votes += FlowPass::vote(flow.mismatch, node.mismatch(layer, self));
    }
  });
  if (job.votes != nullptr) *job.votes = votes;
}

}  // namespace wavebrook
