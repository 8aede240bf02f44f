// All neighbours go in one launch. A warp searches one block, and each lane keeps eight rows of one
// word of the window in registers. In warping, a thread walks down eight rows of a column, so that
// each row is filtered once.
#include "kernels/align/align.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kPaddedRows = 4;
using PaddedPatch = Patches<kQuad, kPaddedRows>;

template <class Sample>
__global__ void __launch_bounds__(PaddedPatch::kThreads)
    pad_layers(WB_GRID_CONSTANT const PlaneSet from, const Layers<uint8_t> to, Size padded,
               int blur) {
  if (PaddedPatch::is_outside(padded)) return;
  const AnyPlane plane = from.at[blockIdx.z];
  const int x = PaddedPatch::left() - kSearchMargin;
  const QuadColumn<Sample> columns(x, plane.size.width), next(x + kQuad, plane.size.width);
  const auto reduced = [&](uint32_t pair) {
    const int extra = plane.bit_depth - 8;
    if (sizeof(Sample) == 1) return pair;
    return min_of_pairs(pair >> extra & 0x10001 * (0xFFFF >> extra), 0xFF00FF);
  };
  const auto sums_along = [&](int y) {
    const auto* row =
        reinterpret_cast<const Sample*>(plane.data + inside(y, plane.size.height) * plane.stride);
    const Quad quad = columns.load(row);
    if (blur == 0) return Quad{2 * reduced(quad.even), 2 * reduced(quad.odd)};
    const uint32_t after = inner_halves(quad.even, next.load(row).even);
    return Quad{reduced(quad.even) + reduced(quad.odd), reduced(quad.odd) + reduced(after)};
  };
  const auto mean = [&](uint32_t upper, uint32_t lower) {
    const uint32_t sums = upper + (blur == 0 ? upper : lower);
    return (sums + 0x20002) >> 2 & 0xFF00FF;
  };
  const int top = PaddedPatch::top() - kSearchMargin;
  Quad sums[kPaddedRows + 1];
#pragma unroll
  for (int j = 0; j <= kPaddedRows; ++j) sums[j] = sums_along(top + j);
#pragma unroll
  for (int j = 0; j < kPaddedRows; ++j) {
    if (PaddedPatch::top() + j >= padded.height) continue;
    const Quad means = {mean(sums[j].even, sums[j + 1].even), mean(sums[j].odd, sums[j + 1].odd)};
    store_pack(reinterpret_cast<uint32_t*>(to[blockIdx.z].row(top + j) + x),
               interleave<uint8_t>(means));
  }
}

class SearchWindow {
 public:
  __device__ SearchWindow(const Layers<uint8_t>& luma, int column, int row)
      : stride_(static_cast<int>(luma.first.stride / kQuad)),
        step_(luma.step / kQuad),
        words_(reinterpret_cast<const uint32_t*>(luma[0].row(row * kAlignBlock - kAlignBlock / 2 +
                                                             lane_index() / kWords * kRows) +
                                                 column * kAlignBlock - kAlignBlock / 2) +
               lane_index() % kWords) {
#pragma unroll
    for (int y = 0; y < kRows; ++y) own_[y] = words_[y * stride_];
  }

  __device__ int cost(int layer, int dx, int dy) const {
    const uint32_t* words = words_at(layer, dx, dy);
    uint32_t sum = 0;
#pragma unroll
    for (int y = 0; y < kRows; ++y, words += stride_)
      sum = add_byte_differences(permute_bytes(words[0], words[1], alignment(dx)), own_[y], sum);
    return static_cast<int>(warp_sum(sum));
  }

  // Ten rows serve all nine vectors.
  __device__ void costs_around(int layer, int dx, int dy, int (&costs)[9]) const {
    const uint32_t* words = words_at(layer, dx - 1, dy - 1);
    uint32_t sums[9] = {};
#pragma unroll
    for (int row = 0; row < kRows + 2; ++row, words += stride_) {
      const uint32_t low = permute_bytes(words[0], words[1], alignment(dx - 1));
      const uint32_t high = permute_bytes(words[1], words[2], alignment(dx - 1));
#pragma unroll
      for (int i = 0; i < 9; ++i) {
        const int y = row - i / 3;
        if (y < 0 || y >= kRows) continue;
        sums[i] =
            add_byte_differences(permute_bytes(low, high, alignment(i % 3)), own_[y], sums[i]);
      }
    }
#pragma unroll
    for (int i = 0; i < 9; ++i) costs[i] = static_cast<int>(warp_sum(sums[i]));
  }

 private:
  static constexpr int kWords = kAlignWindow / kQuad;
  static constexpr int kRows = kAlignWindow * kWords / kWarp;

  __device__ static uint32_t alignment(int dx) { return 0x3210 + 0x1111 * (dx & (kQuad - 1)); }
  __device__ const uint32_t* words_at(int layer, int dx, int dy) const {
    return words_ + layer * step_ + (dy * stride_ + (dx >> 2));
  }

  int stride_;
  std::ptrdiff_t step_;
  const uint32_t* words_;
  uint32_t own_[kRows];
};

__device__ Shift best_start(const FineSearch& job, const SearchWindow& window, int layer,
                            int column, int row) {
  const Shift own = job.start(layer, column, row, min(lane_index(), FineSearch::kStarts - 1));
  const uint32_t packed = static_cast<uint16_t>(own.dx) | static_cast<uint32_t>(own.dy) << 16;
  const auto of_lane = [&](int lane) {
    const uint32_t other = shuffle(packed, lane);
    return Shift{static_cast<int16_t>(other), static_cast<int16_t>(other >> 16)};
  };
  int best = INT32_MAX;
  for (uint32_t untried = ~0U; untried != 0;) {
    const int i = __ffs(untried) - 1;
    const Shift start = of_lane(i);
    untried &= ~ballot(own == start);
    best = min(best, FineSearch::start_key(window.cost(layer, start.dx, start.dy), i));
  }
  return of_lane(best % 8);
}

constexpr int kFineWarps = 4;

__global__ void __launch_bounds__(kFineWarps* kWarp) match_windows(const FineSearch job) {
  const int column = grid_warp_index();
  const int row = static_cast<int>(blockIdx.y);
  const int layer = static_cast<int>(blockIdx.z) + 1;
  if (column >= job.motion.size().width) return;
  const SearchWindow window(job.luma, column, row);
  const int self_cost = window.cost(0, FineSearch::kSelfShift, FineSearch::kSelfShift);
  const Shift start = best_start(job, window, layer, column, row);

  int costs[9];
  window.costs_around(layer, start.dx, start.dy, costs);
  int best = INT32_MAX;
#pragma unroll
  for (int i = 0; i < 9; ++i) best = min(best, FineSearch::step_key(costs[i], i));
  const int dx = start.dx + best % 16 % 3 - 1;
  const int dy = start.dy + best % 16 / 3 - 1;
  if (best % 16 != 4) window.costs_around(layer, dx, dy, costs);

  if (lane_index() != 0) return;
  job.motion[layer].row(row)[column] = FineSearch::refined(dx, dy, costs);
  atomicAdd(&job.votes[layer], FineSearch::vote(costs[4], self_cost));
}

constexpr int kColumnRows = kAlignBlock / 2;
using ColumnPatch = Patches<1, kColumnRows>;
using Column = Pack<int, kColumnRows>;

__device__ int weighted(int value, int weight) { return (value * weight + 16384) >> 15; }

// From the sample at (x, y) on. Only a thread at the plane's edge pays for clamping.
template <class Sample, bool kIsInside>
__device__ Column filtered_column(const AnyPlane& plane, int x, int y, Shift shift) {
  int across[Warp::kTaps], down[Warp::kTaps];
#pragma unroll
  for (int i = 0; i < Warp::kTaps; ++i) {
    across[i] = Warp::tap(i, shift.dx & 7) * (sizeof(Sample) == 1 ? 1 << (kAlignedBits - 8) : 1);
    down[i] = Warp::tap(i, shift.dy & 7);
  }
  const int stride = static_cast<int>(plane.stride);
  Column column{};
#pragma unroll
  for (int j = 0; j < kColumnRows + Warp::kTaps - 1; ++j) {
    const auto* samples =
        reinterpret_cast<const Sample*>(
            plane.data + (kIsInside ? y + j : inside(y + j, plane.size.height)) * stride) +
        x;
    int along_row = 0;
#pragma unroll
    for (int i = 0; i < Warp::kTaps; ++i) {
      const int sample = __ldg(samples + (kIsInside ? i : inside(x + i, plane.size.width) - x));
      along_row += weighted(
          sizeof(Sample) == 1 ? sample
                              : (sample << (16 - plane.bit_depth) & 0xFFFF) >> (16 - kAlignedBits),
          across[i]);
    }
#pragma unroll
    for (int i = 0; i < Warp::kTaps; ++i) {
      if (j >= i && j - i < kColumnRows) column.at[j - i] += weighted(along_row, down[i]);
    }
  }
  return column;
}

template <class Sample>
__device__ Column shifted_column(const AnyPlane& plane, int left, int top, Shift shift) {
  const int x = left + (shift.dx >> kShiftBits) - 1;
  const int y = top + (shift.dy >> kShiftBits) - 1;
  const bool is_inside = x >= 0 && y >= 0 && x + Warp::kTaps <= plane.size.width &&
                         y + kColumnRows + Warp::kTaps - 1 <= plane.size.height;
  return is_inside ? filtered_column<Sample, true>(plane, x, y, shift)
                   : filtered_column<Sample, false>(plane, x, y, shift);
}

template <class Sample, int kCellWidth, int kCellHeight>
__global__ void __launch_bounds__(ColumnPatch::kThreads)
    warp_columns(WB_GRID_CONSTANT const Warp job, Size whole) {
  if (ColumnPatch::is_outside(whole)) return;
  const int layer = static_cast<int>(blockIdx.z);
  constexpr Size kCell = {kCellWidth, kCellHeight};
  const int x = ColumnPatch::left() - kCell.width / 2;
  const int top = ColumnPatch::top() - kCell.height / 2;
  const int across = Warp::overlap(ColumnPatch::left() % kCell.width, kCell.width);
  Shift shifts[4];
#pragma unroll
  for (int corner = 0; corner < 4; ++corner)
    shifts[corner] = job.shift(layer, ColumnPatch::left() / kCell.width,
                               ColumnPatch::top() / kCell.height, corner);

  // A corner whose vector is that of the one before takes its samples too.
  Column latest{}, left{}, upper{};
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) {
    if (corner == 0 || !(shifts[corner] == shifts[max(corner - 1, 0)]))
      latest = shifted_column<Sample>(job.from.at[layer], x, top, shifts[corner]);
    if (corner % 2 == 0) {
      upper = left;
      left = latest;
      continue;
    }
#pragma unroll
    for (int j = 0; j < kColumnRows; ++j) left.at[j] += weighted(latest.at[j] - left.at[j], across);
  }

  const int down = Warp::overlap(ColumnPatch::top() % kCell.height, kCell.height);
  const int per_row = 2 * Warp::overlap(0, kCell.height);
#pragma unroll
  for (int j = 0; j < kColumnRows; ++j) {
    job.to[layer].row(top + j)[x] =
        static_cast<int16_t>(upper.at[j] + weighted(left.at[j] - upper.at[j], down + j * per_row));
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_blur_and_pad_luma(Stream& stream, const PlaneSet& from,
                                      const Layers<uint8_t>& to, int blur) {
  using namespace gpu;
  const Size padded{to.size().width + 2 * kSearchMargin, to.size().height + 2 * kSearchMargin};
  dim3 grid = PaddedPatch::grid(padded);
  grid.z = from.count;
  with_sample_type(from.at[0], [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(pad_layers<Sample>, grid, PaddedPatch::kThreads, from, to, padded,
                                 blur);
  });
}

void wavebrook::gpu_match_finely(Stream& stream, const FineSearch& job) {
  using namespace gpu;
  const Size blocks = job.motion.size();
  GpuStream::of(stream).zero(job.votes, kMaxAligned * sizeof(int32_t));
  GpuStream::of(stream).launch(
      match_windows, dim3(divide_up(blocks.width, kFineWarps), blocks.height, job.motion.count - 1),
      kFineWarps * kWarp, job);
}

void wavebrook::gpu_warp_planes(Stream& stream, const Warp& job) {
  using namespace gpu;
  const Size whole{job.cells().width * job.cell.width, job.cells().height * job.cell.height};
  dim3 grid = ColumnPatch::grid(whole);
  grid.z = job.from.count;
  with_sample_type(job.from.at[0], [&]<class Sample>(Sample /*zero*/) {
    constexpr int kFull = kAlignBlock, kHalf = kAlignBlock / 2;
    const auto kernel = job.cell.width == kFull    ? warp_columns<Sample, kFull, kFull>
                        : job.cell.height == kFull ? warp_columns<Sample, kHalf, kFull>
                                                   : warp_columns<Sample, kHalf, kHalf>;
    GpuStream::of(stream).launch(kernel, grid, ColumnPatch::kThreads, job, whole);
  });
}
