// A warp walks one path, with a few neighbouring disparities in each lane, and all paths run at
// once. Each direction writes a volume of bytes. Another warp then walks a piece of a row to sum
// the four: it moves the best keys up by a disparity at each step, so that each stays with its
// right pixel.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"
#include "kernels/stereo/choice.h"
#include "kernels/stereo/semi_global.h"

namespace wavebrook::gpu {
namespace {

// None has gaps between its rows.
struct Work {
  __device__ int64_t pixel(int x, int y) const { return int64_t{y} * size.width + x; }
  __device__ uint8_t* costs(int path, int64_t at) const {
    return volumes + (path * size.area() + at) * depth;
  }

  StereoSettings settings;
  Size size;
  int depth;  // The disparities of all lanes.
  uint8_t* volumes;
  uint32_t*
      census[2];  // The right one may be read up to the limit of disparities before its start.
  int32_t *left_keys, *right_keys;
  uint8_t* grey;
};

using PixelPatch = Patches<1, 1>;
using CensusPatch = Patches<1, 4>;

__global__ void __launch_bounds__(CensusPatch::kThreads)
    take_census(const Work work, PlaneView<uint32_t> left, PlaneView<uint32_t> right) {
  constexpr int kAcross = SemiGlobal::kCensus.width, kDown = SemiGlobal::kCensus.height;
  if (CensusPatch::is_outside(work.size)) return;
  const bool is_left = blockIdx.z == 0;
  const int x = CensusPatch::left();
  int grey[4 + kDown - 1][kAcross];
#pragma unroll
  for (int j = 0; j < 4 + kDown - 1; ++j) {
    const uint32_t* row = clamped_row(is_left ? left : right, CensusPatch::top() + j - kDown / 2);
#pragma unroll
    for (int i = 0; i < kAcross; ++i)
      grey[j][i] = static_cast<int>(
          dot_of_bytes(row[inside(x + i - kAcross / 2, work.size.width)], 0x010201) / 4);
  }
#pragma unroll
  for (int n = 0; n < 4; ++n) {
    if (CensusPatch::top() + n >= work.size.height) break;
    const int middle = grey[n + kDown / 2][kAcross / 2];
    uint32_t bits = 0;
#pragma unroll
    for (int i = 0; i < kAcross * kDown; ++i) {
      if (SemiGlobal::is_in_census(i % kAcross - kAcross / 2, i / kAcross - kDown / 2))
        bits = __funnelshift_l(grey[n + i / kAcross][i % kAcross] - middle, bits, 1);
    }
    const int64_t at = work.pixel(x, CensusPatch::top() + n);
    (is_left ? work.census[0] : work.census[1])[at] = bits;
    if (is_left) work.grey[at] = static_cast<uint8_t>(middle);
  }
}

constexpr int kPathWarps = 4;
constexpr int kNoWay = 1000;  // The cost of a disparity that does not exist.

// What a step reads. It is fetched a step ahead, as each step waits for the one before.
template <int kOwn>
struct Sight {
  __device__ Sight(const Work& work, int at, int first)
      : left(work.census[0][at]), grey(work.grey[at]) {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) right[i] = work.census[1][at - first - i];
  }

  uint32_t left, right[kOwn];
  int grey;
};

// Paths 0 and 1 run along the rows, and 2 and 3 along the columns. The odd ones run backwards.
template <int kOwn>
__global__ void __launch_bounds__(kPathWarps* kWarp) walk_paths(const Work work) {
  const int path = static_cast<int>(blockIdx.y);
  const int line = grid_warp_index();
  const bool is_row = path < 2;
  if (line >= (is_row ? work.size.height : work.size.width)) return;
  const int length = is_row ? work.size.width : work.size.height;
  const int start = path % 2 * (length - 1);
  const int direction = 1 - path % 2 * 2;
  const int advance = direction * (is_row ? 1 : work.size.width);
  const int first = work.settings.min_disparity + kOwn * lane_index();
  int x = is_row ? start : line;
  int at = static_cast<int>(work.pixel(x, is_row ? line : start));

  int costs[kOwn], floors[kOwn];
#pragma unroll
  for (int i = 0; i < kOwn; ++i)
    costs[i] = floors[i] = kOwn * lane_index() + i < work.settings.disparities ? 0 : kNoWay;
  int least = 0, grey = 0;
  Sight<kOwn> next(work, at, first);
  for (int n = 1; n <= length; ++n, at += advance, x += is_row ? direction : 0) {
    const Sight<kOwn> sight = next;
    if (n < length) next = Sight<kOwn>(work, at + advance, first);
    const int jump = least + SemiGlobal::jump_penalty(sight.grey, grey);
    grey = sight.grey;
    const int below = static_cast<int>(shuffle(costs[kOwn - 1], max(lane_index() - 1, 0)));
    const int above = static_cast<int>(shuffle(costs[0], min(lane_index() + 1, kWarp - 1)));
    int before = lane_index() == 0 ? kNoWay : below;
    int lowest = kNoWay;
    Pack<uint8_t, kOwn> bytes;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
      const int after = i + 1 < kOwn                ? costs[(i + 1) % kOwn]
                        : lane_index() == kWarp - 1 ? kNoWay
                                                    : above;
      const int way = min(min(costs[i], jump), min(before, after) + SemiGlobal::kStepPenalty);
      const int match =
          first + i > x ? SemiGlobal::kCostOutside : __popc(sight.left ^ sight.right[i]);
      before = costs[i];
      costs[i] = max(match + way - least, floors[i]);
      bytes.at[i] = static_cast<uint8_t>(costs[i]);
      lowest = min(lowest, costs[i]);
    }
    least = static_cast<int>(warp_min(static_cast<uint32_t>(lowest)));
    store_pack(work.costs(path, at) + kOwn * lane_index(), bytes);
  }
}

constexpr int kPiece = 128;

template <int kOwn>
__global__ void __launch_bounds__(kPathWarps* kWarp) find_min_keys(const Work work) {
  const int left = kPiece * grid_warp_index();
  const int end = min(left + kPiece, work.size.width);
  if (left >= end) return;
  const int64_t row = work.pixel(0, static_cast<int>(blockIdx.y));
  const int first = work.settings.min_disparity + kOwn * lane_index();
  const int limit = work.settings.min_disparity + work.settings.disparities;
  int best[kOwn] = {};
  const auto hand_in = [&](int x, int i) {
    if (best[i] != kNoMatch) atomicMin(&work.right_keys[row + x - first - i], best[i]);
  };
#pragma unroll
  for (int& key : best) key = kNoMatch;
  WB_UNROLL_COLLECTIVES
  for (int x = left; x < end; ++x) {
    Pack<uint8_t, kOwn> paths[SemiGlobal::kPaths];
#pragma unroll
    for (int path = 0; path < SemiGlobal::kPaths; ++path)
      paths[path] = load_pack<kOwn>(work.costs(path, row + x) + kOwn * lane_index());
    if (lane_index() == kWarp - 1) hand_in(x - 1, kOwn - 1);
    const int carried = static_cast<int>(shuffle_up(best[kOwn - 1], 1));
    int lowest = kNoMatch;
#pragma unroll
    for (int i = kOwn - 1; i >= 0; --i) {
      const int sum = paths[0].at[i] + paths[1].at[i] + paths[2].at[i] + paths[3].at[i];
      const int key =
          first + i < min(limit, x + 1) ? (sum << kDisparityBits) + first + i : kNoMatch;
      best[i] = min(key, i > 0              ? best[(i + kOwn - 1) % kOwn]
                         : lane_index() > 0 ? carried
                                            : kNoMatch);
      lowest = min(lowest, key);
    }
    lowest = static_cast<int>(warp_min(static_cast<uint32_t>(lowest)));
    if (lane_index() == 0) work.left_keys[row + x] = lowest;
  }
#pragma unroll
  for (int i = 0; i < kOwn; ++i) hand_in(end - 1, i);
}

__global__ void __launch_bounds__(PixelPatch::kThreads)
    choose_disparities(const Work work, PlaneView<uint16_t> to) {
  if (PixelPatch::is_outside(work.size)) return;
  const int x = PixelPatch::left();
  const int64_t row = work.pixel(0, PixelPatch::top());
  to.row(PixelPatch::top())[x] =
      checked_disparity(work.settings, work.left_keys + row, work.right_keys + row, x, [&](int d) {
        int sum = 0;
        for (int path = 0; path < SemiGlobal::kPaths; ++path)
          sum += work.costs(path, row + x)[d - work.settings.min_disparity];
        return sum;
      });
}

// A warp goes along a row and back, and carries the latest match.
__global__ void __launch_bounds__(kPathWarps* kWarp)
    fill_rows(PlaneView<uint16_t> from, PlaneView<uint16_t> to) {
  const int y = grid_warp_index();
  if (y >= from.size.height) return;
  const int pieces = divide_up(from.size.width, kWarp);
  for (int pass = 0; pass < 2; ++pass) {
    uint32_t carried = 0;
    for (int n = 0; n < pieces; ++n) {
      const int place = n * kWarp + lane_index();
      const int x = pass == 0 ? place : pieces * kWarp - 1 - place;
      const uint32_t own = x < from.size.width ? from.row(y)[x] : 0;
      const uint32_t matched = ballot(own != 0) << (kWarp - 1 - lane_index());
      const uint32_t found = shuffle(own, matched != 0 ? lane_index() - __clz(matched) : 0);
      const uint32_t nearest = matched != 0 ? found : carried;
      carried = shuffle(nearest, kWarp - 1);
      if (x >= from.size.width) continue;
      // Less one, no match is the greatest value.
      const uint32_t other = pass == 0 ? 0 : to.row(y)[x];
      to.row(y)[x] = static_cast<uint16_t>(std::min(nearest - 1, other - 1) + 1);
    }
    sync_warp();
  }
}

template <int kOwn>
void walk_and_sum(GpuStream& gpu, const Work& work) {
  const auto [width, height] = work.size;
  gpu.launch(walk_paths<kOwn>,
             dim3(divide_up(std::max(width, height), kPathWarps), SemiGlobal::kPaths),
             kPathWarps * kWarp, work);
  gpu.launch(find_min_keys<kOwn>, dim3(divide_up(width, kPiece * kPathWarps), height),
             kPathWarps * kWarp, work);
}

}  // namespace
}  // namespace wavebrook::gpu

wavebrook::Status wavebrook::gpu_match_semi_globally(Stream& stream, const StereoJob& job,
                                                     Buffer& scratch) {
  using namespace gpu;
  constexpr int kBeforeRight = 2 * kDisparityLimit;
  Work work{job.settings, job.left.size,
            std::max(1 << ceil_log2(job.settings.disparities), 2 * kWarp)};
  const int64_t pixels = work.size.area();
  const int64_t volume_bytes = SemiGlobal::kPaths * pixels * work.depth;
  WB_TRY(stream.reserve(scratch,
                        volume_bytes + (4 * pixels + kBeforeRight) * sizeof(int32_t) + pixels,
                        Memory::kDevice));
  work.volumes = scratch.data();
  work.census[0] = reinterpret_cast<uint32_t*>(work.volumes + volume_bytes);
  work.census[1] = work.census[0] + pixels + kBeforeRight;
  work.left_keys = reinterpret_cast<int32_t*>(work.census[1] + pixels);
  work.right_keys = work.left_keys + pixels;
  work.grey = reinterpret_cast<uint8_t*>(work.right_keys + pixels);

  GpuStream& gpu = GpuStream::of(stream);
  gpu.fill(work.right_keys, kNoMatch & 0xFF, pixels * sizeof(int32_t));
  dim3 both = CensusPatch::grid(work.size);
  both.z = 2;
  gpu.launch(take_census, both, CensusPatch::kThreads, work, job.left, job.right);
  (work.depth == 2 * kWarp   ? walk_and_sum<2>
   : work.depth == 4 * kWarp ? walk_and_sum<4>
                             : walk_and_sum<8>)(gpu, work);
  gpu.launch(choose_disparities, PixelPatch::grid(work.size), PixelPatch::kThreads, work,
             job.disparity);
  return {};
}

void wavebrook::gpu_fill_unmatched(Stream& stream, PlaneView<uint16_t> from,
                                   PlaneView<uint16_t> to) {
  using namespace gpu;
  GpuStream::of(stream).launch(fill_rows, divide_up(from.size.height, kPathWarps),
                               kPathWarps * kWarp, from, to);
}
