// A warp takes a tile, and each lane one disparity. The window slides down as a sum for each
// column, and then along the row. Only the least keys leave the warp; a second kernel measures
// again the two costs that each fraction needs.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"
#include "kernels/stereo/choice.h"

namespace wavebrook::gpu {
namespace {

constexpr int kTileWidth = 64;
constexpr int kTileHeight = 32;
constexpr int kTileWarps = 2;

// For the whole picture, row after row.
struct LeastKeys {
  int32_t* left;
  int32_t* right;
};

struct TileMemory {
  uint16_t column_sums[kTileWidth + kMaxStereoWindow - 1][kWarp];
  int32_t left_keys[kTileWidth];
  int32_t right_keys[kTileWidth + kWarp];  // From a warp's width before its first lane's partner.
};

class TileMatcher {
 public:
  __device__ TileMatcher(const StereoJob& job, TileMemory& memory, int left)
      : job_(job),
        memory_(memory),
        left_(left),
        width_(min(kTileWidth, job.left.size.width - left)),
        columns_(width_ + job.settings.window.width - 1),
        index_(static_cast<int>(blockIdx.z) * kWarp + lane_index()),
        disparity_(job.settings.min_disparity + index_) {
    for (int i = 0; i < columns_; ++i) column_sum(i) = 0;
    for (int i = lane_index(); i < kTileWidth + kWarp; i += kWarp) memory.right_keys[i] = kNoMatch;
    sync_warp();
  }

  // Makes the column sums those of row `y`.
  template <bool kDropsRow>
  __device__ void slide_down(int y) {
    const int first_x = left_ - job_.settings.window.width / 2;
    const bool is_clear_of_edges =
        first_x - disparity_ + lane_index() >= kWarp && first_x + columns_ <= job_.left.size.width;
    if (is_clear_of_edges) return add_row<kDropsRow>(y, first_x, [](int x) { return x; });
    add_row<kDropsRow>(y, first_x, [&](int x) { return inside(x, job_.left.size.width); });
  }

  template <bool kKeepsVolume>
  __device__ void slide_along(int y) {
    const int window = job_.settings.window.width;
    const bool is_wanted = index_ < job_.settings.disparities;
    const int first_possible = is_wanted ? disparity_ - left_ : kTileWidth;
    uint32_t open = 0;  // The sum of a window that lacks its last column.
    for (int i = 0; i < window - 1; ++i) open += column_sum(i);
    WB_UNROLL_COLLECTIVES
    for (int i = 0; i < width_; ++i) {
      const uint32_t cost = open + column_sum(i + window - 1);
      open = cost - column_sum(i);
      if (kKeepsVolume && is_wanted) {
        job_.volume.row(y)[(left_ + i) * job_.settings.disparities + index_] = cost;
      }
      const uint32_t key = i >= first_possible ? cost * kDisparityLimit + disparity_ : kNoMatch;
      const uint32_t least = warp_min(key);
      if (lane_index() == 0) memory_.left_keys[i] = static_cast<int32_t>(least);
      atomicMin(&memory_.right_keys[kWarp + i - lane_index()], static_cast<int32_t>(key));
    }
  }

  __device__ void hand_in(int y, LeastKeys keys) {
    const int row = y * job_.left.size.width + left_;
    sync_warp();
    for (int i = lane_index(); i < width_; i += kWarp) {
      atomicMin(&keys.left[row + i], memory_.left_keys[i]);
    }
    for (int i = lane_index(); i < width_ + kWarp; i += kWarp) {
      const int32_t key = memory_.right_keys[i];
      memory_.right_keys[i] = kNoMatch;
      if (key != kNoMatch) atomicMin(&keys.right[row + i - kWarp - disparity_ + lane_index()], key);
    }
    sync_warp();
  }

 private:
  __device__ uint16_t& column_sum(int column) { return memory_.column_sums[column][lane_index()]; }

  template <bool kDropsRow, class Place>
  __device__ void add_row(int y, int first_x, Place place) {
    const int radius = job_.settings.window.height / 2;
    const uint32_t* entering[] = {clamped_row(job_.left, y + radius),
                                  clamped_row(job_.right, y + radius)};
    const uint32_t* leaving[] = {clamped_row(job_.left, y - radius - 1),
                                 clamped_row(job_.right, y - radius - 1)};
#pragma unroll 8
    for (int i = 0; i < columns_; ++i) {
      const int x = place(first_x + i);
      const int partner = place(first_x + i - disparity_);
      uint32_t sum =
          add_byte_differences(__ldg(entering[0] + x), __ldg(entering[1] + partner), column_sum(i));
      if (kDropsRow)
        sum -= add_byte_differences(__ldg(leaving[0] + x), __ldg(leaving[1] + partner), 0);
      column_sum(i) = sum;
    }
  }

  const StereoJob& job_;
  TileMemory& memory_;
  int left_, width_, columns_;
  int index_, disparity_;
};

template <bool kKeepsVolume>
__global__ void __launch_bounds__(kTileWarps* kWarp)
    match_tiles(WB_GRID_CONSTANT const StereoJob job, LeastKeys keys) {
  __shared__ TileMemory memory[kTileWarps];
  const int left = grid_warp_index() * kTileWidth;
  const int top = static_cast<int>(blockIdx.y) * kTileHeight;
  if (left >= job.left.size.width) return;
  TileMatcher tile(job, memory[warp_index()], left);
  for (int y = top - job.settings.window.height + 1; y <= top; ++y) tile.slide_down<false>(y);
  for (int y = top; y < min(top + kTileHeight, job.left.size.height); ++y) {
    if (y > top) tile.slide_down<true>(y);
    tile.slide_along<kKeepsVolume>(y);
    tile.hand_in(y, keys);
  }
}

using Pixel = Patches<1, 1>;

__device__ int window_cost(const StereoJob& job, int x, int y, int disparity) {
  const Size window = job.settings.window;
  const int width = job.left.size.width;
  uint32_t cost = 0;
  for (int row = y - window.height / 2; row <= y + window.height / 2; ++row) {
    const uint32_t* left = clamped_row(job.left, row);
    const uint32_t* right = clamped_row(job.right, row);
    for (int i = x - window.width / 2; i <= x + window.width / 2; ++i) {
      cost =
          add_byte_differences(left[inside(i, width)], right[inside(i - disparity, width)], cost);
    }
  }
  return static_cast<int>(cost);
}

__global__ void __launch_bounds__(Pixel::kThreads)
    finish_pixels(WB_GRID_CONSTANT const StereoJob job, LeastKeys keys) {
  if (Pixel::is_outside(job.left.size)) return;
  const int x = Pixel::left();
  const int y = Pixel::top();
  const int row = y * job.left.size.width;
  job.disparity.row(y)[x] = checked_disparity(job.settings, keys.left + row, keys.right + row, x,
                                              [&](int d) { return window_cost(job, x, y, d); });
}

__global__ void __launch_bounds__(Pixel::kThreads)
    take_gradients(PlaneView<uint32_t> from, PlaneView<uint32_t> to) {
  if (Pixel::is_outside(from.size)) return;
  const uint32_t* row = from.row(Pixel::top());
  const uint32_t before = row[inside(Pixel::left() - 1, from.size.width)];
  const uint32_t after = row[inside(Pixel::left() + 1, from.size.width)];
  uint32_t gradients = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    const int gradient = static_cast<int>((after >> shift & 0xFF) - (before >> shift & 0xFF));
    gradients |= inside(gradient + kGradientLimit, 2 * kGradientLimit + 1) << shift;
  }
  to.row(Pixel::top())[Pixel::left()] = gradients;
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_find_gradients(Stream& stream, PlaneView<uint32_t> from,
                                   PlaneView<uint32_t> to) {
  gpu::GpuStream::of(stream).launch(gpu::take_gradients, gpu::Pixel::grid(from.size),
                                    gpu::Pixel::kThreads, from, to);
}

wavebrook::Status wavebrook::gpu_match_stereo(Stream& stream, const StereoJob& job,
                                              Buffer& scratch) {
  using namespace gpu;
  const Size size = job.left.size;
  const size_t bytes = 2 * size.area() * sizeof(int32_t);
  WB_TRY(stream.reserve(scratch, bytes, Memory::kDevice));
  const LeastKeys keys{scratch.data<int32_t>(), scratch.data<int32_t>() + size.area()};
  GpuStream& queue = GpuStream::of(stream);
  queue.fill(scratch.data(), kNoMatch & 0xFF, bytes);
  const dim3 grid(divide_up(size.width, kTileWarps * kTileWidth),
                  divide_up(size.height, kTileHeight), divide_up(job.settings.disparities, kWarp));
  queue.launch(job.volume.data != nullptr ? match_tiles<true> : match_tiles<false>, grid,
               kTileWarps * kWarp, job, keys);
  queue.launch(finish_pixels, Pixel::grid(size), Pixel::kThreads, job, keys);
  return {};
}
