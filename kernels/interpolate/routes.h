// Carries both flows to the time of a new picture, and says how each of its nodes is to be made.
//
// Each node of a flow lands somewhere in the new picture, and claims the nodes around that place.
// Where no node of one picture lands, the new one shows what was hidden in it, and so the other
// picture is trusted. Nodes are few, so all backends share these rules.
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

class Routing {
 public:
  static constexpr uint32_t kUnclaimed = UINT32_MAX;

  // Calls claim(place, key) for each claim of a node. The least key is to stay in each place.
  template <class Claim>
  WB_SHARED void land(int layer, int column, int row, Claim claim) const {
    const Size nodes = flows.size();
    const Flow flow = flows[layer].row(row)[column];
    const Step at = landing(layer, column, row, flow);
    for (int i = 0; i < 16; ++i) {
      const int x = (at.dx >> ceil_log2(kFlowCell)) + i % 4 - 1;
      const int y = (at.dy >> ceil_log2(kFlowCell)) + i / 4 - 1;
      if (x < 0 || y < 0 || x >= nodes.width || y >= nodes.height) continue;
      // Of two nodes that land together, the one that matches worse is the one being hidden.
      const uint32_t doubt = std::min(squared_gap(at, x, y) + flow.mismatch / 64, 1000);
      claim(claims[layer].row(y) + x, doubt << kNodeBits | (row * nodes.width + column));
    }
  }

  constexpr Route route(int column, int row) const {
    const Arrival forward = arrival(0, column, row), backward = arrival(1, column, row);
    const Step gap = {forward.motion.dx - backward.motion.dx,
                      forward.motion.dy - backward.motion.dy};
    const int distance = std::max(gap.dx, -gap.dx) + std::max(gap.dy, -gap.dy);
    if (distance <= 2 << kFlowBits) {
      const Step mean = {forward.motion.dx - gap.dx * phase / kPhases,
                         forward.motion.dy - gap.dy * phase / kPhases};
      return {path(mean, kFullTrust / 2), {}, 0};
    }
    return {path(forward.motion, forward.trust), path(backward.motion, kFullTrust - backward.trust),
            static_cast<int16_t>(phase * (kWholeShare + 1) / kPhases)};
  }

  Layers<Flow> flows;
  int phase;  // It is neither 0 nor kPhases.
  Layers<uint32_t> claims;
  PlaneView<Route> routes;

 private:
  static constexpr int kNodeBits = 22;
  static constexpr int kFullTrust = 16;

  struct Arrival {
    Step motion;  // It points from the earlier picture to the later.
    int trust;    // The picture that the flow points to gets this much.
  };

  // Gives the place in whole samples.
  constexpr Step landing(int layer, int column, int row, Flow flow) const {
    constexpr int kBits = kFlowBits + ceil_log2(kPhases);
    const int time = layer == 0 ? phase : kPhases - phase;
    return {column * kFlowCell + ((flow.dx * time + (1 << kBits) / 2) >> kBits),
            row * kFlowCell + ((flow.dy * time + (1 << kBits) / 2) >> kBits)};
  }

  static constexpr int squared_gap(Step at, int column, int row) {
    const int dx = at.dx - column * kFlowCell, dy = at.dy - row * kFlowCell;
    return dx * dx + dy * dy;
  }

  // A node that nothing claims keeps the flow of its own place.
  constexpr Arrival arrival(int layer, int column, int row) const {
    const uint32_t key = claims[layer].row(row)[column];
    const int width = flows.size().width;
    const int node = key == kUnclaimed ? row * width + column : key % (1 << kNodeBits);
    const Flow flow = flows[layer].row(node / width)[node % width];
    const int gap = squared_gap(landing(layer, node % width, node / width, flow), column, row);
    const int sign = layer == 0 ? 1 : -1;
    return {{sign * flow.dx, sign * flow.dy}, std::min(11 + gap / 40, int{kFullTrust})};
  }

  constexpr Path path(Step motion, int later_trust) const {
    constexpr int kScale = 1 << (kPathBits - kFlowBits);
    const auto back = [&](int whole) {
      return static_cast<int16_t>((kPhases / 2 - kScale * whole * phase) >> ceil_log2(kPhases));
    };
    const auto on = [&](int whole) { return static_cast<int16_t>(back(whole) + kScale * whole); };
    const int earlier = (kPhases - phase) * (kFullTrust - later_trust), later = phase * later_trust;
    return {{back(motion.dx), on(motion.dx)},
            {back(motion.dy), on(motion.dy)},
            static_cast<int16_t>(kWholeShare * later / (earlier + later))};
  }
};

WB_OPERATION(plan_routes, void(Stream&, const Routing&));

}  // namespace wavebrook
