// A thread makes two columns of a cell, so that each row is loaded and filtered once for all the
// samples below it.
#include "kernels/interpolate/tween.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

using NodeThreads = Patches<1, 1>;

__global__ void __launch_bounds__(NodeThreads::kThreads) land_nodes(const Routing job) {
  if (NodeThreads::is_outside(job.flows.size())) return;
  job.land(static_cast<int>(blockIdx.z), NodeThreads::left(), NodeThreads::top(),
           [](NodeClaim* place, NodeClaim claim) { atomicMin(place, claim); });
}

__global__ void __launch_bounds__(NodeThreads::kThreads) route_nodes(const Routing job) {
  follow_previous_kernel();
  if (NodeThreads::is_outside(job.flows.size())) return;
  const int column = NodeThreads::left(), row = NodeThreads::top();
  job.routes.row(row)[column] = job.route(column, row);
}

using LevelPatch = Patches<kQuad, 4>;

template <class Sample>
__global__ void __launch_bounds__(LevelPatch::kThreads)
    fill_levels(WB_GRID_CONSTANT const Tween job, Size padded) {
  follow_previous_kernel();
  if (LevelPatch::is_outside(padded)) return;
  const AnyPlane plane = job.from.at[blockIdx.z];
  const int x = LevelPatch::left() - kTweenMargin;
  const QuadColumn<Sample> columns(x, plane.size.width);
  const auto levels = [&](uint32_t pair) {
    const uint32_t wide = (pair & 0x10001U * ((1 << plane.bit_depth) - 1))
                          << (16 - plane.bit_depth);
    return wide >> (16 - kTweenBits) & 0x10001U * Tween::kMaxLevel;
  };
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    const int y = min(LevelPatch::top() + j, padded.height - 1) - kTweenMargin;
    const Quad quad = columns.load(
        reinterpret_cast<const Sample*>(plane.data + inside(y, plane.size.height) * plane.stride));
    store_pack(reinterpret_cast<uint32_t*>(job.levels[blockIdx.z].row(y) + x),
               interleave<uint16_t>({levels(quad.even), levels(quad.odd)}));
  }
}

constexpr int kTweenColumns = 2;

__device__ int share_of(int value, int share) { return (value * share + 16384) >> 15; }
__device__ int mix_of(int first, int second, int share) {
  return first + share_of(second - first, share);
}

template <int kRows>
struct TweenPatch {
  using Threads = Patches<kTweenColumns, kRows>;
  static constexpr int kSamples = kTweenColumns * kRows;
  using Levels = Pack<int, kSamples>;  // They count by rows.

  __device__ static Levels filtered(const Tween& job, int side, Tween::Reach across,
                                    Tween::Reach down) {
    const PlaneView<int16_t> levels = job.levels[2 * blockIdx.z + side];
    const int first = across.first_tap(Threads::left());
    const auto* words = reinterpret_cast<const uint32_t*>(
        levels.row(down.first_tap(Threads::top())) + (first & ~1));
    const uint32_t halves = first % 2 == 0 ? 0x3210 : 0x5432;
    const TweenTaps row_taps = job.taps[across.fraction()], column_taps = job.taps[down.fraction()];
    Levels sums{};
#pragma unroll
    for (int j = 0; j < kRows + kTweenTaps - 1; ++j, words += levels.stride / 2) {
      constexpr int kWords = (kTweenColumns + kTweenTaps) / 2;
      int row[2 * kWords];
#pragma unroll
      for (int i = 0; i < kWords; ++i) {
        const uint32_t pair = permute_bytes(words[i], words[min(i + 1, kWords - 1)], halves);
        row[2 * i] = static_cast<int>(pair & 0xFFFF);
        row[2 * i + 1] = static_cast<int>(pair >> 16);
      }
#pragma unroll
      for (int x = 0; x < kTweenColumns; ++x) {
        int along = 0;
#pragma unroll
        for (int i = 0; i < kTweenTaps; ++i) along += share_of(row[x + i], row_taps.at[i]);
#pragma unroll
        for (int y = 0; y < kRows; ++y) {
          if (j >= y && j - y < kTweenTaps)
            sums.at[kTweenColumns * y + x] += share_of(along, column_taps.at[j - y]);
        }
      }
    }
    return sums;
  }

  // The loops over sides, paths and nodes stay rolled, so that the long filter is there only once.
  __device__ static Levels on_path(const Tween& job, const Path& path) {
    Levels levels{};
    uint32_t seen = 0;  // It has a bit for each sample that the earlier picture sees.
#pragma unroll 1
    for (int side = 0; side < 2; ++side) {
      const Tween::Reach across(path.dx[side], job.cell.width, job.size().width);
      const Tween::Reach down(path.dy[side], kRows, job.size().height);
      const Levels sums = filtered(job, side, across, down);
#pragma unroll
      for (int i = 0; i < kSamples; ++i) {
        const int level = held_within(sums.at[i], 0, Tween::kMaxLevel);
        const bool sees = across.sees(Threads::left() + i % kTweenColumns) &&
                          down.sees(Threads::top() + i / kTweenColumns);
        if (side == 0) {
          levels.at[i] = level;
          seen |= uint32_t{sees} << i;
        } else {
          const int share = Tween::later_share(path.later_share, (seen >> i & 1) != 0, sees);
          levels.at[i] = mix_of(levels.at[i], level, share);
        }
      }
    }
    return levels;
  }

  __device__ static Levels on_route(const Tween& job, const Route& route) {
    Levels levels{};
#pragma unroll 1
    for (int k = 0; k < (route.backward_share == 0 ? 1 : 2); ++k) {
      const Levels more = on_path(job, k == 0 ? route.forward : route.backward);
#pragma unroll
      for (int i = 0; i < kSamples; ++i)
        levels.at[i] = k == 0 ? more.at[i] : mix_of(levels.at[i], more.at[i], route.backward_share);
    }
    return levels;
  }

  __device__ static Levels blended(const Tween& job) {
    const int column = Threads::left() / job.cell.width, row = Threads::top() / kRows;
    const int across = Tween::overlap(Threads::left() % job.cell.width, job.cell.width);
    const int per_column = 2 * Tween::overlap(0, job.cell.width);
    // The upper pair of nodes is in the high halves by the time that the lower pair is mixed.
    Levels pairs{};
#pragma unroll 1
    for (int node = 0; node < 4; ++node) {
      const Levels more = on_route(job, job.routes.row(row + node / 2)[column + node % 2]);
#pragma unroll
      for (int i = 0; i < kSamples; ++i) {
        const int left = pairs.at[i] & 0xFFFF;
        const int change = share_of(more.at[i] - left, across + i % kTweenColumns * per_column);
        pairs.at[i] = node % 2 == 0 ? left << 16 | more.at[i] : pairs.at[i] + change;
      }
    }
#pragma unroll
    for (int i = 0; i < kSamples; ++i) {
      const int down = Tween::overlap(i / kTweenColumns, kRows);
      pairs.at[i] = mix_of(pairs.at[i] >> 16, pairs.at[i] & 0xFFFF, down);
    }
    return pairs;
  }
};

template <class Sample, int kRows>
__global__ void __launch_bounds__(NodeThreads::kThreads)
    tween_patches(WB_GRID_CONSTANT const Tween job) {
  follow_previous_kernel();
  using Patch = TweenPatch<kRows>;
  if (Patch::Threads::is_outside(job.size())) return;
  const AnyPlane to = job.to.at[blockIdx.z], nearer = job.from.at[2 * blockIdx.z + job.nearer];
  const bool is_cut = job.is_cut();
  const auto levels = is_cut ? typename Patch::Levels{} : Patch::blended(job);
#pragma unroll
  for (int i = 0; i < Patch::kSamples; ++i) {
    const int x = Patch::Threads::left() + i % kTweenColumns;
    const int y = Patch::Threads::top() + i / kTweenColumns;
    if (x >= to.size.width || y >= to.size.height) continue;
    const int sample = ((levels.at[i] << to.bit_depth) + (1 << kTweenBits) / 2) >> kTweenBits;
    reinterpret_cast<Sample*>(to.data + y * to.stride)[x] =
        is_cut ? reinterpret_cast<const Sample*>(nearer.data + y * nearer.stride)[x]
               : static_cast<Sample>(min(sample, (1 << to.bit_depth) - 1));
  }
}

dim3 in_layers(dim3 grid, int count) { return dim3(grid.x, grid.y, count); }

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_plan_routes(Stream& stream, const Routing& job) {
  using namespace gpu;
  GpuStream& queue = GpuStream::of(stream);
  const dim3 grid = NodeThreads::grid(job.flows.size());
  queue.fill(job.claims.first.data, 0xFF, 2 * job.claims.step * sizeof(NodeClaim));
  queue.launch(land_nodes, in_layers(grid, 2), NodeThreads::kThreads, job);
  queue.chain(route_nodes, grid, NodeThreads::kThreads, job);
}

void wavebrook::gpu_tween_planes(Stream& stream, const Tween& job) {
  using namespace gpu;
  GpuStream& queue = GpuStream::of(stream);
  const Size size = job.size();
  const Size padded{size.width + 2 * kTweenMargin, size.height + 2 * kTweenMargin};
  with_sample_type(job.to.at[0], [&]<class Sample>(Sample /*zero*/) {
    queue.chain(fill_levels<Sample>, in_layers(LevelPatch::grid(padded), job.from.count),
                LevelPatch::kThreads, job, padded);
    constexpr int kHalf = kFlowCell / 2;
    const bool is_half = job.cell.height == kHalf;
    const dim3 grid = is_half ? TweenPatch<kHalf>::Threads::grid(size)
                              : TweenPatch<kFlowCell>::Threads::grid(size);
    queue.chain(is_half ? tween_patches<Sample, kHalf> : tween_patches<Sample, kFlowCell>,
                in_layers(grid, job.to.count), NodeThreads::kThreads, job);
  });
}
