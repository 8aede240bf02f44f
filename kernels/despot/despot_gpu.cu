// Eight lanes sift a tile, a column each, and then walk from its suspect, a direction each. The
// search for one trail is spread over several warps, because there are few and each is long.
#include "kernels/despot/spot_rules.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using TileColumns = Patches<1, kSpotTile>;
using TileThreads = Patches<1, 1>;
constexpr int kTrailParts = 32;
static_assert(spots::kDirections == kSpotTile);

struct Warp {
  static constexpr int kSize = kWarp;
  __device__ Warp() : member(lane_index()) {}
  __device__ static int sum(uint32_t value) { return static_cast<int>(warp_sum(value)); }

  int member;
};

__device__ int column_key(const SpotSearch& job, const spots::Witnesses& witnesses, int x,
                          int top) {
  const PlaneView<int16_t> near = job.aligned[witnesses.near], far = job.aligned[witnesses.far];
  int lows[kSpotTile + 2], highs[kSpotTile + 2], doubts[kSpotTile + 2];
#pragma unroll
  for (int j = 0; j < kSpotTile + 2; ++j) {
    const int16_t *one = near.row(top + j - 1) + x, *other = far.row(top + j - 1) + x;
    lows[j] = INT32_MAX;
    highs[j] = INT32_MIN;
#pragma unroll
    for (int dx = -1; dx <= 1; ++dx) {
      lows[j] = min(lows[j], min(int{one[dx]}, int{other[dx]}));
      highs[j] = max(highs[j], max(int{one[dx]}, int{other[dx]}));
    }
    doubts[j] = abs(one[0] - other[0]) / 4;
  }
  int key = 0;
#pragma unroll
  for (int j = 0; j < kSpotTile; ++j) {
    const int own = job.aligned[0].row(top + j)[x];
    const int low = min(lows[j], min(lows[j + 1], lows[j + 2]));
    const int high = max(highs[j], max(highs[j + 1], highs[j + 2]));
    const int excess = max(own - high, low - own) - doubts[j + 1];
    if (top + j < near.size.height) key = max(key, spots::suspect_key(excess, x, j));
  }
  return key;
}

__global__ void __launch_bounds__(TileColumns::kThreads)
    judge_suspects(WB_GRID_CONSTANT const SpotSearch job) {
  const int x = TileColumns::left(), top = TileColumns::top();
  if (top >= job.aligned.size().height) return;
  const spots::Witnesses witnesses(job);
  const bool is_inside = x < job.aligned.size().width;
  const int own_key = is_inside ? column_key(job, witnesses, x, top) : 0;
  const int key = static_cast<int>(team_max<kSpotTile>(own_key));
  const auto suspect = spots::Suspect::of_key(job, x / kSpotTile, top / kSpotTile, key);
  const spots::Rim part = suspect.rim(job.aligned, witnesses, lane_in_team<kSpotTile>());
  const spots::Rim rim{static_cast<int>(team_sum<kSpotTile>(part.mismatch)),
                       static_cast<int>(team_sum<kSpotTile>(part.directions))};
  const bool judges = is_inside && lane_in_team<kSpotTile>() == 0;
  Spot spot = suspect.judge(rim, witnesses);
  for (uint32_t waiting = ballot(judges && spot.margin > 0); waiting != 0; waiting &= waiting - 1) {
    const int lane = __ffs(waiting) - 1;
    const int column = (x - lane_index() + lane) / kSpotTile;
    const auto theirs =
        spots::Suspect::of_key(job, column, top / kSpotTile, static_cast<int>(shuffle(key, lane)));
    if (theirs.is_in_counter(job, Warp()) && lane == lane_index()) spot = {};
  }
  if (judges) job.spots.row(top / kSpotTile)[x / kSpotTile] = spot;
}

__global__ void __launch_bounds__(TileThreads::kThreads)
    follow_trails(WB_GRID_CONSTANT const SpotSearch job) {
  constexpr int kSide = 2 * spots::kMaxSpeed + 1;
  const int row = TileThreads::top();
  const bool is_spot = !TileThreads::is_outside(job.spots.size) &&
                       job.spots.row(row)[TileThreads::left()].margin > 0;
  for (uint32_t waiting = ballot(is_spot); waiting != 0; waiting &= waiting - 1) {
    const int column = TileThreads::left() - lane_index() + __ffs(waiting) - 1;
    Spot& spot = job.spots.row(row)[column];
    const spots::Suspect suspect(job, column, row, spot.excess, spot.position);
    const spots::Extent extent(suspect);
    // Several threads may store a kind, but all store the same, and none reads it.
    if (extent.is_streak()) {
      spot.kind = SpotKind::kStreak;
      continue;
    }
    for (int i = 0; i < spots::kPairs; ++i) {
      if (!spots::is_in_scene(job, spots::pair_at(i))) continue;
      const spots::Trail trail(job, suspect, extent, spots::pair_at(i));
      const int first = static_cast<int>(blockIdx.z) * kWarp + lane_index();
      for (int k = first; k < kSide * kSide; k += kTrailParts * kWarp) {
        if (trail.passes(k % kSide - spots::kMaxSpeed, k / kSide - spots::kMaxSpeed))
          spot.kind = SpotKind::kMovingThing;
      }
    }
  }
}

// A warp fills a tile.
__global__ void __launch_bounds__(TileThreads::kThreads)
    fill_tiles(WB_GRID_CONSTANT const SpotSearch job) {
  const int column = grid_warp_index(), row = static_cast<int>(blockIdx.y);
  if (column >= job.spots.size.width) return;
  if (ballot(is_dirt(spots::spot_around(job, column, row, lane_index() % 9).kind)) == 0) return;
  const spots::Witnesses witnesses(job);
  const Size cell = spots::cell_size(job.from.chroma);
  for (int i = lane_index() * cell.width; i < kSpotTile * kSpotTile / cell.height;
       i += kWarp * cell.width) {
    spots::fill_cell(job, witnesses, column * kSpotTile + i % kSpotTile,
                     row * kSpotTile + i / kSpotTile * cell.height);
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_find_spots(Stream& stream, const SpotSearch& job) {
  using namespace gpu;
  GpuStream::of(stream).launch(judge_suspects, TileColumns::grid(job.aligned.size()),
                               TileColumns::kThreads, job);
  dim3 grid = TileThreads::grid(job.spots.size);
  grid.z = kTrailParts;
  GpuStream::of(stream).launch(follow_trails, grid, TileThreads::kThreads, job);
}

void wavebrook::gpu_fill_spots(Stream& stream, const SpotSearch& job) {
  using namespace gpu;
  const dim3 grid(divide_up(job.spots.size.width, TileThreads::kWarps), job.spots.size.height);
  GpuStream::of(stream).launch(fill_tiles, grid, TileThreads::kThreads, job);
}
