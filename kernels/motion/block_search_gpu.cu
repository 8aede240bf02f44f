// The exhaustive search gives each thread one block, one dx and a run of dy. The block stays in
// registers, and each row of the reference is fetched and aligned once for the whole run, so nearly
// every instruction is a sum of four differences. Refining gives each lane one vector.
#include "kernels/motion/block_search.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

// Four samples from `x`, a multiple of 4, with the edge repeated.
__device__ uint32_t load_word(PlaneView<uint8_t> plane, int x, int y) {
  return interleave<uint8_t>(QuadColumn<uint8_t>(x, plane.size.width).load(clamped_row(plane, y)))
      .at[0];
}

// The bytes of that word which lie inside a row.
__device__ uint32_t inside_mask(int x, int width) {
  return x + kQuad <= width ? ~0U : (1U << 8 * max(width - x, 0)) - 1;
}

constexpr int kStripWidth = 128;
// With these two, the usual range of 16 leaves hardly a thread idle.
constexpr int kRun = 11;
constexpr int kSearchThreads = 160;

constexpr int runs_for(int range) { return divide_up(2 * range + 1, kRun); }

// A row of blocks, and all of the reference that they can reach.
template <int kBlock>
struct Strip {
  static constexpr int kBlocks = kStripWidth / kBlock;
  // A block is measured in columns of this many words, which leaves registers for more threads.
  static constexpr int kWords = kBlock == kQuad ? 1 : 2;
  static constexpr int kColumnWidth = kWords * kQuad;
  static_assert(kSearchThreads % kBlocks == 0, "each thread keeps to one block");

  __device__ static int left() { return static_cast<int>(blockIdx.x) * kStripWidth; }
  __device__ static int top() { return static_cast<int>(blockIdx.y) * kBlock; }

  __device__ void load(const SearchLevel& level) {
    const int margin = round_up(level.range, kQuad);
    for (int word = lane_index(); word <= (kStripWidth + 2 * margin) / kQuad; word += kWarp) {
#pragma unroll 5
      for (int y = warp_index(); y < runs_for(level.range) * kRun + kBlock - 1;
           y += kSearchThreads / kWarp) {
        reference[y][word] =
            load_word(level.reference, left() - margin + kQuad * word, top() - level.range + y);
      }
    }
    const int x = left() + kQuad * lane_index();
#pragma unroll 4
    for (int y = warp_index(); y < kBlock; y += kSearchThreads / kWarp) {
      current[y][lane_index() / kWords].at[lane_index() % kWords] =
          load_word(level.current, x, top() + y) & inside_mask(x, level.current.size.width);
    }
  }

  // Adds the costs of the column at `x` for `dx` and each dy of a run, whose first lies `first_row`
  // below the least.
  template <bool kIsPartial>
  __device__ void measure_run(const SearchLevel& level, int x, int dx, int first_row,
                              uint32_t (&costs)[kRun]) const {
    const uint32_t start = round_up(level.range, kQuad) + x + dx;
    const uint32_t alignment = 0x3210 + 0x1111 * (start % kQuad);
    const int height = level.current.size.height - top();
    Pack<uint32_t, kWords> own[kBlock], masks;
#pragma unroll
    for (int y = 0; y < kBlock; ++y) own[y] = current[y][x / kColumnWidth];
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      masks.at[i] =
          kIsPartial ? inside_mask(left() + x + kQuad * i, level.current.size.width) : ~0U;
    }
#pragma unroll
    for (int row = 0; row < kRun + kBlock - 1; ++row) {
      const uint32_t* words = &reference[first_row + row][start / kQuad];
#pragma unroll
      for (int i = 0; i < kWords; ++i) {
        const uint32_t samples = permute_bytes(words[i], words[i + 1], alignment) & masks.at[i];
#pragma unroll
        for (int step = 0; step < kRun; ++step) {
          const int y = row - step;
          if (y < 0 || y >= kBlock || (kIsPartial && y >= height)) continue;
          costs[step] = add_byte_differences(samples, own[y].at[i], costs[step]);
        }
      }
    }
  }

  Pack<uint32_t, kWords> current[kBlock][kStripWidth / kColumnWidth];
  uint32_t reference[runs_for(kMaxExhaustiveRange) * kRun + kBlock - 1]
                    [(kStripWidth + 2 * kMaxExhaustiveRange) / kQuad + 1];
};

// Within a run, ties go to dy of 0, -1, 1, -2 and so on. That order fits beside a cost in 32 bits.
__device__ uint64_t best_of_run(const uint32_t (&costs)[kRun], int dx, int first_dy, int range) {
  uint32_t best = ~0U;
#pragma unroll
  for (int step = 0; step < kRun; ++step) {
    const int dy = first_dy + step;
    if (dy <= range) best = min(best, costs[step] * 256 + (2 * dy ^ dy >> 31));
  }
  const int order = best & 255;
  return match_key(best >> 8, dx, order >> 1 ^ -(order & 1));
}

// The best key of this thread's share of its block's vectors.
template <bool kIsPartial, int kBlock>
__device__ uint64_t search_share(const Strip<kBlock>& strip, const SearchLevel& level) {
  using Own = Strip<kBlock>;
  const int left = thread_index() % Own::kBlocks * kBlock;
  const uint32_t span = 2 * level.range + 1;
  uint64_t best = ~uint64_t{0};
  for (uint32_t run = threadIdx.x / Own::kBlocks; run < span * runs_for(level.range);
       run += kSearchThreads / Own::kBlocks) {
    const int dx = static_cast<int>(run % span) - level.range;
    const int first_row = static_cast<int>(run / span) * kRun;
    uint32_t costs[kRun] = {};
#pragma unroll 1
    for (int x = 0; x < kBlock; x += Own::kColumnWidth) {
      strip.template measure_run<kIsPartial>(level, left + x, dx, first_row, costs);
    }
    best = std::min(best, best_of_run(costs, dx, first_row - level.range, level.range));
  }
  return best;
}

template <int kBlock>
__global__ void WB_LAUNCH_BOUNDS(kSearchThreads, 5) search_strips(const SearchLevel all) {
  const SearchLevel level = all.in_layer(static_cast<int>(blockIdx.z));
  using Own = Strip<kBlock>;
  __shared__ Own strip;
  __shared__ uint64_t keys[kSearchThreads];
  strip.load(level);
  __syncthreads();

  const Size size = level.current.size;
  const int blocks = min(Own::kBlocks, divide_up(size.width - Own::left(), kBlock));
  const bool is_partial =
      Own::left() + blocks * kBlock > size.width || Own::top() + kBlock > size.height;
  keys[thread_index()] =
      is_partial ? search_share<true>(strip, level) : search_share<false>(strip, level);
  __syncthreads();

  if (thread_index() >= blocks) return;
  uint64_t best = ~uint64_t{0};
  for (int i = thread_index(); i < kSearchThreads; i += Own::kBlocks)
    best = std::min(best, keys[i]);
  level.matches.row(blockIdx.y)[Own::left() / kBlock + thread_index()] = match_of(best);
}

constexpr int kRefineWarps = 4;
static_assert(kRefinements == kWarp);

template <int kBlock>
__global__ void __launch_bounds__(kRefineWarps* kWarp) refine_blocks(const SearchLevel all) {
  const SearchLevel level = all.in_layer(static_cast<int>(blockIdx.z));
  const int column = grid_warp_index();
  const int row = static_cast<int>(blockIdx.y);
  if (column >= level.matches.size.width) return;
  const BlockMatch vector = refinement(level, column, row, lane_index());
  const uint32_t alignment = 0x3210 + 0x1111 * (vector.dx & (kQuad - 1));
  const Size size = level.current.size;
  uint32_t cost = 0;
  // In a rolled loop, nvcc works out every column's edges again for each row.
#pragma unroll
  for (int j = 0; j < kBlock; ++j) {
    const int y = row * kBlock + j;
    if (y >= size.height) break;
#pragma unroll
    for (int i = 0; i < kBlock; i += kQuad) {
      const int x = column * kBlock + i;
      const int aligned = x + (vector.dx & -kQuad);
      const uint32_t samples =
          permute_bytes(load_word(level.reference, aligned, y + vector.dy),
                        load_word(level.reference, aligned + kQuad, y + vector.dy), alignment);
      const uint32_t mask = inside_mask(x, size.width);
      cost = add_byte_differences(samples & mask, load_word(level.current, x, y) & mask, cost);
    }
  }
  const uint64_t best = warp_min(match_key(cost, vector.dx, vector.dy));
  if (lane_index() == 0) level.matches.row(row)[column] = match_of(best);
}

using HalvedPatch = Patches<kQuad, 1>;

__global__ void __launch_bounds__(HalvedPatch::kThreads)
    halve_layers(const Layers<uint8_t> large, const Layers<uint8_t> small) {
  const PlaneView<uint8_t> from = large[static_cast<int>(blockIdx.z)];
  const PlaneView<uint8_t> to = small[static_cast<int>(blockIdx.z)];
  if (HalvedPatch::is_outside(to.size)) return;
  const int x = HalvedPatch::left();
  const int y = HalvedPatch::top();
  const auto two_means = [&](int left) {
    const QuadColumn<uint8_t> columns(left, from.size.width);
    const Quad upper = columns.load(clamped_row(from, 2 * y));
    const Quad lower = columns.load(clamped_row(from, 2 * y + 1));
    return (upper.even + upper.odd + lower.even + lower.odd + 0x20002) >> 2 & 0xFF00FF;
  };
  const uint32_t first = two_means(2 * x);
  const uint32_t second = two_means(2 * x + kQuad);
  store_quad(to, x, y, {low_halves(first, second), high_halves(first, second)});
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_halve(Stream& stream, const Layers<uint8_t>& from, const Layers<uint8_t>& to) {
  dim3 grid = gpu::HalvedPatch::grid(to.size());
  grid.z = to.count;
  gpu::GpuStream::of(stream).launch(gpu::halve_layers, grid, gpu::HalvedPatch::kThreads, from, to);
}

void wavebrook::gpu_match_blocks(Stream& stream, const SearchLevel& level) {
  using namespace gpu;
  const Size blocks = level.matches.size;
  with_block_size(level.block, [&]<class Block>(Block /*size*/) {
    if (level.coarser.data == nullptr) {
      const dim3 grid(divide_up(level.current.size.width, kStripWidth), blocks.height,
                      level.layers);
      GpuStream::of(stream).launch(search_strips<Block::value>, grid, kSearchThreads, level);
    } else {
      const dim3 grid(divide_up(blocks.width, kRefineWarps), blocks.height, level.layers);
      GpuStream::of(stream).launch(refine_blocks<Block::value>, grid, kRefineWarps * kWarp, level);
    }
  });
}
