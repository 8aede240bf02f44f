// A warp searches one node. Each lane keeps two rows of one word of the window, and the first lanes
// each add the roughness against one neighbour, so that a single sum gives a vector's cost.
#include "kernels/interpolate/flow.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

class FlowWindow {
 public:
  __device__ FlowWindow(const FlowPass& job, int layer, int column, int row)
      : luma_(job.luma),
        stride_(static_cast<int>(job.luma.first.stride / kQuad)),
        layer_(layer),
        column_(column),
        row_(row),
        neighbour_(job.neighbour(layer, column, row, lane_index() % FlowPass::kNeighbours)) {
#pragma unroll
    for (int y = 0; y < kRows; ++y) own_[y] = place(layer, {}).words[y * stride_];
  }

  __device__ int mismatch(int layer, Step step) const { return sum(own_mismatch(layer, step)); }

  // Each lane offers a start.
  __device__ Step best_start(Step offer) const {
    const auto of_lane = [&](int lane) {
      return Step{static_cast<int>(shuffle(offer.dx, lane)),
                  static_cast<int>(shuffle(offer.dy, lane))};
    };
    int best = INT32_MAX;
    for (uint32_t untried = ~0U; untried != 0;) {
      const int i = __ffs(untried) - 1;
      const Step start = of_lane(i);
      untried &= ~ballot(offer == start);
      const int cost = sum(own_mismatch(1 - layer_, start) + own_roughness(start));
      best = min(best, FlowPass::key(cost, i));
    }
    return of_lane(best % FlowPass::kKeys);
  }

  // Four rows serve all nine vectors.
  __device__ Step best_around(Step middle) const {
    const Place at = place(1 - layer_, middle, -1);
    uint32_t costs[9];
#pragma unroll
    for (int i = 0; i < 9; ++i) costs[i] = own_roughness(FlowPass::around(middle, i));
#pragma unroll
    for (int row = 0; row < kRows + 2; ++row) {
      const uint32_t low = at.word(row * stride_), high = at.word(row * stride_ + 1);
#pragma unroll
      for (int i = 0; i < 9; ++i) {
        const int y = row - i / 3;
        if (y < 0 || y >= kRows) continue;
        costs[i] = add_byte_differences(permute_bytes(low, high, from(i % 3)), own_[y], costs[i]);
      }
    }
    int best = INT32_MAX;
#pragma unroll
    for (int i = 0; i < 9; ++i) best = min(best, FlowPass::key(sum(costs[i]), i));
    return FlowPass::around(middle, best % FlowPass::kKeys);
  }

  __device__ Moments moments(Step step) const {
    const Place other = place(1 - layer_, step);
    Moments sums;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const uint32_t* words = place(layer_, {}).words + row * stride_;
      const uint32_t left = permute_bytes(words[-1], own_[row], from(kQuad - 1));
      const uint32_t right = permute_bytes(own_[row], words[1], from(1));
      const uint32_t match = other.word(row * stride_);
#pragma unroll
      for (int shift = 0; shift < 32; shift += 8) {
        const auto byte = [&](uint32_t word) { return static_cast<int>(word >> shift & 0xFF); };
        const int x = byte(right) - byte(left);
        const int y = byte(words[stride_]) - byte(words[-stride_]);
        const int t = byte(own_[row]) - byte(match);
        sums = {sums.xx + x * x, sums.xy + x * y, sums.yy + y * y, sums.xt + x * t,
                sums.yt + y * t};
      }
    }
    return {sum(sums.xx), sum(sums.xy), sum(sums.yy), sum(sums.xt), sum(sums.yt)};
  }

 private:
  static constexpr int kWords = kFlowWindow / kQuad;
  static constexpr int kRows = kFlowWindow * kWords / kWarp;

  // The lane's part of a window, which need not start at a word.
  struct Place {
    __device__ uint32_t word(int i) const { return permute_bytes(words[i], words[i + 1], bytes); }

    const uint32_t* words;
    uint32_t bytes;
  };

  __device__ static uint32_t from(int byte) { return 0x3210 + 0x1111 * byte; }
  __device__ static int sum(uint32_t part) { return static_cast<int>(warp_sum(part)); }

  __device__ Place place(int layer, Step step, int offset = 0) const {
    const int x = FlowPass::corner(column_, step.dx, luma_.size().width) + offset;
    const int y = FlowPass::corner(row_, step.dy, luma_.size().height) + offset;
    const int word = (y + lane_index() / kWords * kRows) * stride_ + lane_index() % kWords;
    return {reinterpret_cast<const uint32_t*>(luma_[layer].data) + (word + (x >> 2)),
            from(x & (kQuad - 1))};
  }

  __device__ uint32_t own_mismatch(int layer, Step step) const {
    const Place at = place(layer, step);
    uint32_t part = 0;
#pragma unroll
    for (int y = 0; y < kRows; ++y)
      part = add_byte_differences(at.word(y * stride_), own_[y], part);
    return part;
  }

  __device__ uint32_t own_roughness(Step step) const {
    return lane_index() < FlowPass::kNeighbours ? FlowPass::roughness(step, neighbour_) : 0;
  }

  Layers<uint8_t> luma_;
  int stride_, layer_, column_, row_;
  Step neighbour_;
  uint32_t own_[kRows];
};

constexpr int kFlowWarps = 4;

__global__ void __launch_bounds__(kFlowWarps* kWarp) improve_nodes(const FlowPass job) {
  follow_previous_kernel();
  const int column = grid_warp_index();
  const int row = static_cast<int>(blockIdx.y), layer = static_cast<int>(blockIdx.z);
  if (column >= job.after.size().width) return;
  const FlowWindow window(job, layer, column, row);
  const Step offer = job.start(layer, column, row, min(lane_index(), job.starts() - 1));
  const Step step = window.best_around(window.best_start(offer));
  const int mismatch = window.mismatch(1 - layer, step);
  const Flow flow = job.finds_fractions ? FlowPass::flow(step, mismatch, window.moments(step))
                                        : FlowPass::flow(step, mismatch, {});
  if (lane_index() == 0) job.after[layer].row(row)[column] = flow;
  if (job.votes == nullptr) return;
  const int self_mismatch = window.mismatch(layer, {FlowPass::kSelfShift, FlowPass::kSelfShift});
  if (lane_index() == 0) atomicAdd(job.votes, FlowPass::vote(mismatch, self_mismatch));
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_improve_flow(Stream& stream, const FlowPass& job) {
  using namespace gpu;
  const Size nodes = job.after.size();
  if (job.votes != nullptr) GpuStream::of(stream).zero(job.votes, sizeof(int32_t));
  GpuStream::of(stream).chain(improve_nodes,
                              dim3(divide_up(nodes.width, kFlowWarps), nodes.height, 2),
                              kFlowWarps * kWarp, job);
}
