// Carries both flows to the time of a new picture, and says how each of its nodes is to be made.
//
// Each node of a flow lands somewhere in the new picture, and claims the nodes around that place.
// Where the motion spreads, something comes into view, so the later picture is trusted more. Where
// it closes up, the earlier is. Nodes are few, so all backends share these rules.
#pragma once

#include "kernels/interpolate/flow.h"

namespace wavebrook {

inline constexpr int kPhases = 256;
inline constexpr int kPathBits = 5;
inline constexpr int kWholeShare = 32767;

// A window of the new picture is a mix of one window from each of the two pictures.
struct Path {
  int16_t dx[2], dy[2];  // They point to each, with kPathBits of fraction.
  int16_t later_share;
};

struct alignas(8) Route {
  Path forward, backward;
  int16_t backward_share;  // It is 0 where one path serves for both flows.
};

// The least claim on a node wins. It holds a doubt, and then the two parts of a vector.
using NodeClaim = unsigned long long;  // This is the type that atomicMin takes.

class Routing {
 public:
  static constexpr NodeClaim kUnclaimed = UINT64_MAX;

  // Calls claim(place, value) for each node that one node of a flow claims.
  template <class Claim>
  WB_SHARED void land(int layer, int column, int row, Claim claim) const {
    constexpr int kBits = kFlowBits + ceil_log2(kPhases);
    const Flow flow = flows[layer].row(row)[column];
    const int time = layer == 0 ? phase : kPhases - phase;
    const int left = column * kFlowCell + ((flow.dx * time + (1 << kBits) / 2) >> kBits);
    const int top = row * kFlowCell + ((flow.dy * time + (1 << kBits) / 2) >> kBits);
    const uint32_t vector =
        uint32_t{static_cast<uint16_t>(flow.dy)} << 16 | static_cast<uint16_t>(flow.dx);
    for (int i = 0; i < 16; ++i) {
      const int x = (left >> ceil_log2(kFlowCell)) + i % 4 - 1;
      const int y = (top >> ceil_log2(kFlowCell)) + i / 4 - 1;
      if (x < 0 || y < 0 || x >= flows.size().width || y >= flows.size().height) continue;
      const int dx = left - x * kFlowCell, dy = top - y * kFlowCell;
      // Of two nodes that land together, the one that matches worse is the one being hidden.
      const NodeClaim doubt = 48 * (dx * dx + dy * dy) + flow.mismatch;
      claim(claims[layer].row(y) + x, doubt << 32 | vector);
    }
  }

  constexpr Route route(int column, int row) const {
    const Step forward = motion(0, column, row), backward = motion(1, column, row);
    const int trust = later_trust(column, row);
    const Step gap = {forward.dx - backward.dx, forward.dy - backward.dy};
    const int distance = std::max(gap.dx, -gap.dx) + std::max(gap.dy, -gap.dy);
    // Where the flows agree, their mean is more exact than either, and costs half as much.
    if (distance <= 2 << kFlowBits) {
      const Step mean = {forward.dx - gap.dx * phase / kPhases,
                         forward.dy - gap.dy * phase / kPhases};
      return {path(mean, trust), {}, 0};
    }
    return {path(forward, trust), path(backward, trust),
            static_cast<int16_t>(phase * (kWholeShare + 1) / kPhases)};
  }

  Layers<Flow> flows;
  int phase;  // It is neither 0 nor kPhases.
  Layers<NodeClaim> claims;
  PlaneView<Route> routes;

 private:
  static constexpr int kFullTrust = 64;

  // Points from the earlier picture to the later. An unclaimed node keeps the flow of its place.
  constexpr Step motion(int layer, int column, int row) const {
    const int x = held_within(column, 0, flows.size().width - 1);
    const int y = held_within(row, 0, flows.size().height - 1);
    const NodeClaim claim = claims[layer].row(y)[x];
    Flow flow = {static_cast<int16_t>(claim), static_cast<int16_t>(claim >> 16)};
    if (claim == kUnclaimed) flow = flows[layer].row(y)[x];
    return layer == 0 ? Step{flow.dx, flow.dy} : Step{-flow.dx, -flow.dy};
  }

  constexpr int later_trust(int column, int row) const {
    // At a spread of 16 samples in each flow, the later picture has three quarters of the trust.
    constexpr int kHalfSpread = 2 * 16 << kFlowBits;
    int spread = 0;
    for (int layer = 0; layer < 2; ++layer) {
      spread += motion(layer, column + 1, row).dx - motion(layer, column - 1, row).dx;
      spread += motion(layer, column, row + 1).dy - motion(layer, column, row - 1).dy;
    }
    return kFullTrust / 2 + kFullTrust / 2 * spread / (std::max(spread, -spread) + kHalfSpread);
  }

  constexpr Path path(Step step, int trust) const {
    constexpr int kScale = 1 << (kPathBits - kFlowBits);
    const auto back = [&](int whole) {
      return static_cast<int16_t>((kPhases / 2 - kScale * whole * phase) >> ceil_log2(kPhases));
    };
    const auto on = [&](int whole) { return static_cast<int16_t>(back(whole) + kScale * whole); };
    const int earlier = (kPhases - phase) * (kFullTrust - trust), later = phase * trust;
    return {{back(step.dx), on(step.dx)},
            {back(step.dy), on(step.dy)},
            static_cast<int16_t>(kWholeShare * later / (earlier + later))};
  }
};

WB_OPERATION(plan_routes, void(Stream&, const Routing&));

}  // namespace wavebrook
