#include "kernels/interpolate/tween.h"

namespace wavebrook {
namespace {

// Each product is rounded by itself, as a CPU's 16-bit multiplication does.
int share_of(int value, int share) { return (value * share + 16384) >> 15; }
int mix_of(int first, int second, int share) { return first + share_of(second - first, share); }

int level_between_samples(const Tween& job, const AnyPlane& plane, int x, int y,
                          Tween::Reach across, Tween::Reach down) {
  int sum = 0;
  for (int j = 0; j < kTweenTaps; ++j) {
    int along_row = 0;
    for (int i = 0; i < kTweenTaps; ++i) {
      const int sample = plane.clamped(across.first_tap(x) + i, down.first_tap(y) + j);
      const int wide = static_cast<uint16_t>(sample << (16 - plane.bit_depth));
      along_row += share_of(wide >> (16 - kTweenBits), job.taps[across.fraction()].at[i]);
    }
    sum += share_of(along_row, job.taps[down.fraction()].at[j]);
  }
  return std::clamp(sum, 0, Tween::kMaxLevel);
}

int level_on_path(const Tween& job, int plane, int x, int y, const Path& path) {
  int levels[2];
  bool sees[2];
  for (int side = 0; side < 2; ++side) {
    const Tween::Reach across(path.dx[side], job.cell.width, job.size().width);
    const Tween::Reach down(path.dy[side], job.cell.height, job.size().height);
    levels[side] = level_between_samples(job, job.from.at[2 * plane + side], x, y, across, down);
    sees[side] = across.sees(x) && down.sees(y);
  }
  return mix_of(levels[0], levels[1], Tween::later_share(path.later_share, sees[0], sees[1]));
}

int tween_sample(const Tween& job, int plane, int x, int y) {
  if (job.is_cut()) return job.from.at[2 * plane + job.nearer].clamped(x, y);
  const int width = job.cell.width, height = job.cell.height;
  const auto by_node = [&](int i, int j) {
    const Route& route = job.routes.row(y / height + j)[x / width + i];
    const int forward = level_on_path(job, plane, x, y, route.forward);
    if (route.backward_share == 0) return forward;
    return mix_of(forward, level_on_path(job, plane, x, y, route.backward), route.backward_share);
  };
  const int across = Tween::overlap(x % width, width);
  const int upper = mix_of(by_node(0, 0), by_node(1, 0), across);
  const int lower = mix_of(by_node(0, 1), by_node(1, 1), across);
  const int level = mix_of(upper, lower, Tween::overlap(y % height, height));
  const int bit_depth = job.to.at[0].bit_depth;
  const int sample = ((level << bit_depth) + (1 << kTweenBits) / 2) >> kTweenBits;
  return std::min(sample, (1 << bit_depth) - 1);
}

}  // namespace

void reference_plan_routes(Stream& /*stream*/, const Routing& job) {
  const Size nodes = job.flows.size();
  parallel_for(2, [&](int layer) {
    for_each_position(nodes,
                      [&](int x, int y) { job.claims[layer].row(y)[x] = Routing::kUnclaimed; });
    for_each_position(nodes, [&](int x, int y) {
      job.land(layer, x, y,
               [](NodeClaim* place, NodeClaim claim) { *place = std::min(*place, claim); });
    });
  });
  for_each_position_in_parallel(nodes,
                                [&](int x, int y) { job.routes.row(y)[x] = job.route(x, y); });
}

void reference_tween_planes(Stream& /*stream*/, const Tween& job) {
  for_each_position_in_parallel(job.size(), [&](int x, int y) {
    for (int plane = 0; plane < job.to.count; ++plane)
      job.to.at[plane].set_sample(x, y, tween_sample(job, plane, x, y));
  });
}

}  // namespace wavebrook
