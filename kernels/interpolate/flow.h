// Finds the motion between two pictures in both directions, at every eighth sample of luma.
//
// A pass gives each node the best of its neighbours' vectors, and then of those one sample away. A
// vector costs its mismatch in a window around the node, plus its distance from the neighbours'.
// Passes repeat at each size of a pyramid. flow_reference.cc has the definition.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

// Nodes lie at the corners of cells of this side, so each window covers four cells.
inline constexpr int kFlowCell = 8;
inline constexpr int kFlowWindow = 2 * kFlowCell;
inline constexpr int kFlowBits = 4;

constexpr Size flow_nodes(Size luma) {
  return {divide_up(luma.width, kFlowCell) + 1, divide_up(luma.height, kFlowCell) + 1};
}

struct Step {
  int dx = 0, dy = 0;

  constexpr bool operator==(const Step& other) const { return dx == other.dx && dy == other.dy; }
};

// A node's vector points to the other picture, and has kFlowBits of fraction.
struct alignas(8) Flow {
  int16_t dx, dy;
  int32_t mismatch;
};

// Sums over a window, of products of the gradients across (x) and down (y) and the mismatch (t).
struct Moments {
  int xx = 0, xy = 0, yy = 0, xt = 0, yt = 0;
};

// Layer 0 is the earlier picture and the flow from it, and layer 1 is the later.
struct FlowPass {
  static constexpr int kNeighbours = 9;
  // A node counts as unlike its match if it is more like itself, moved by this much each way.
  static constexpr int kSelfShift = 4;

  // Counts the node itself and the eight around it by rows, in whole samples. The diagonal ones lie
  // twice as far away, so that a good vector spreads sooner.
  constexpr Step neighbour(int layer, int column, int row, int i) const {
    if (before.count == 0) return {};
    const int reach = i % 2 == 0 ? 2 : 1;
    const Size size = before.size();
    const int x = held_within((column >> growth) + reach * (i % 3 - 1), 0, size.width - 1);
    const int y = held_within((row >> growth) + reach * (i / 3 - 1), 0, size.height - 1);
    const Flow flow = before[layer].row(y)[x];
    const int bits = kFlowBits - growth;
    return {(flow.dx + (1 << bits) / 2) >> bits, (flow.dy + (1 << bits) / 2) >> bits};
  }

  // The first pass has no neighbours, so it starts from a grid that its steps fill in.
  static constexpr int kGridStarts = 26;
  constexpr int starts() const { return before.count == 0 ? kGridStarts : kNeighbours + 1; }
  constexpr Step start(int layer, int column, int row, int i) const {
    if (i == 0) return {};
    if (before.count == 0) return {3 * ((i - 1) % 5 - 2), 3 * ((i - 1) / 5 - 2)};
    return neighbour(layer, column, row, i - 1);
  }
  static constexpr Step around(Step middle, int i) {
    return {middle.dx + i % 3 - 1, middle.dy + i / 3 - 1};
  }

  // The limit lets the field break at the edge of a thing.
  static constexpr int kRoughnessCost = 3, kMaxRoughness = 16;
  static constexpr int roughness(Step step, Step neighbour) {
    const int across = std::max(step.dx - neighbour.dx, neighbour.dx - step.dx);
    const int down = std::max(step.dy - neighbour.dy, neighbour.dy - step.dy);
    return kRoughnessCost * std::min(across + down, int{kMaxRoughness});
  }
  // The least key wins, and `key % kKeys` is the index of its candidate.
  static constexpr int kKeys = 32;
  static constexpr int key(int cost, int i) { return kKeys * cost + i; }

  // Adds the fraction that Lucas and Kanade's least squares give. Damping keeps noise from moving a
  // flat window.
  static constexpr Flow flow(Step step, int mismatch, const Moments& sums) {
    constexpr int kDamping = 256, kOne = 1 << kFlowBits;
    const int64_t xx = sums.xx + kDamping, yy = sums.yy + kDamping, xy = sums.xy;
    const int64_t determinant = xx * yy - xy * xy;
    const int excess_bits =
        std::max(ceil_log2(determinant) - 20, 0);  // GPUs divide 32 bits faster.
    const auto fraction = [&](int64_t product) {
      const int64_t held = std::min(std::max(product, -determinant), determinant);
      const int divisor = static_cast<int>(determinant >> excess_bits);
      const int dividend = static_cast<int>(held >> excess_bits) + 2 * divisor;
      // The gradients span two samples, which doubles the quotient.
      const int rounded = (2 * kOne * dividend + divisor / 2) / divisor - 4 * kOne;
      return held_within(rounded, -kOne, kOne);
    };
    return {static_cast<int16_t>(kOne * step.dx + fraction(yy * sums.xt - xy * sums.yt)),
            static_cast<int16_t>(kOne * step.dy + fraction(xx * sums.yt - xy * sums.xt)), mismatch};
  }

  // Flat windows, whose mismatches are both those of the noise, abstain.
  static constexpr int vote(int mismatch, int self_mismatch) {
    if (16 * mismatch > 17 * self_mismatch) return 1;
    return 2 * mismatch < self_mismatch ? -1 : 0;
  }

  // A window further outside the picture sees the same repeated edge, so it can stay in the margin.
  static constexpr int corner(int node, int step, int extent) {
    return held_within((node - 1) * kFlowCell + step, -kFlowWindow - 1, extent);
  }

  Layers<uint8_t> luma;  // It has the margin of pad_luma.
  Layers<Flow> before;   // The first pass has none.
  int growth = 0;        // It is 1 if `before` was found at half the size, and otherwise 0.
  Layers<Flow> after;
  bool finds_fractions = false;
  int32_t* votes = nullptr;  // If set, it takes their sum. Above zero, a cut lies between.
};

WB_OPERATION(improve_flow, void(Stream&, const FlowPass&));

}  // namespace wavebrook
