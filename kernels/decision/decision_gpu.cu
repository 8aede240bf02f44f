// A thread block takes a superblock, whose errors stay in shared memory. All its threads follow the
// search in step; each warp measures a candidate of its own, four samples to a lane.
#include "kernels/decision/superblock.h"
#include "kernels/runtime/gpu_stream.cuh"
#include "kernels/runtime/quads.cuh"

namespace wavebrook {
namespace gpu {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;

using Errors = Pack<int16_t, kQuad>;

struct Workspace {
  Cells cells;
  Errors errors[kMostWindow][kMostWindow / kQuad];
  alignas(kQuad) uint8_t weights[2][kMostWindow];  // Across, and down.
  uint32_t keys[2][kWarps];
};

__device__ uint32_t mean_of_bytes(uint32_t a, uint32_t b) {
  return (a | b) - (((a ^ b) & 0xFEFEFEFE) >> 1);
}

// Rows of a reference are aligned, so the same permutation serves a whole window.
class Sampler {
 public:
  __device__ explicit Sampler(const Fetch& fetch) : is_diagonal_(fetch.weight(3) != 0) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const auto address = reinterpret_cast<uintptr_t>(fetch.corners[i]);
      words_[i] = reinterpret_cast<const uint32_t*>(address & -uintptr_t{kQuad});
      alignments_[i] = 0x3210 + 0x1111 * (address % kQuad);
    }
  }

  __device__ uint32_t at(int word) const {
    const uint32_t mean = mean_of_bytes(load(0, word), load(3, word));
    return is_diagonal_ ? mean_of_bytes(mean, mean_of_bytes(load(1, word), load(2, word))) : mean;
  }

 private:
  __device__ uint32_t load(int corner, int word) const {
    return __byte_perm(__ldg(words_[corner] + word), __ldg(words_[corner] + word + 1),
                       alignments_[corner]);
  }

  const uint32_t* words_[4];
  uint32_t alignments_[4];
  bool is_diagonal_;
};

__device__ int byte_of(uint32_t word, int i) {
  return static_cast<int>(__byte_perm(word, 0, 0x4440 + i));
}

// Calls visit(errors, weights across, weight down, prediction) for every `step`th quad of a window.
template <class Visit>
__device__ void for_each_quad(const DecisionJob& job, Workspace& space, BlockSquare all,
                              BlockSquare window, const Motion& motion, int first, int step,
                              Visit visit) {
  const BlockAxis& axis = job.grid.across;
  const int span = axis.span(window.blocks);
  const int quads = span / kQuad;
  const int reciprocal = divide_up(1 << 16, quads);
  const int stride = job.references[0].stride / kQuad;
  Errors* origin = &space.errors[(window.row - all.row) * axis.separation]
                                [(window.column - all.column) * axis.separation / kQuad];
  const Sampler one(fetch_for(job, window, motion, motion.references == 2 ? 1 : 0));
  const Sampler other(fetch_for(job, window, motion, 1));
#pragma unroll 2
  for (int quad = first; quad < quads * span; quad += step) {
    const int y = quad * reciprocal >> 16;
    const int x = quad - y * quads;
    uint32_t prediction = 0x01010101U * (motion.dc[0] + 128);
    if (motion.references != 0) prediction = one.at(y * stride + x);
    if (motion.references == 3) prediction = mean_of_bytes(prediction, other.at(y * stride + x));
    visit(origin[y * (kMostWindow / kQuad) + x],
          reinterpret_cast<const uint32_t*>(space.weights[0])[x], space.weights[1][y], prediction);
  }
}

// The search calls these two from many places, and one copy of each stays in the instruction cache.
__device__ __noinline__ uint32_t error_of(const DecisionJob& job, Workspace& space, BlockSquare all,
                                          BlockSquare window, Motion motion) {
  uint32_t total = 0;
  for_each_quad(job, space, all, window, motion, lane_index(), kWarp,
                [&](Errors errors, uint32_t across, int down, uint32_t prediction) {
#pragma unroll
                  for (int i = 0; i < kQuad; ++i)
                    total = __sad(errors.at[i], byte_of(across, i) * down * byte_of(prediction, i),
                                  total);
                });
  return warp_sum(total);
}

__device__ __noinline__ void add_prediction(const DecisionJob& job, Workspace& space,
                                            BlockSquare all, BlockSquare window, Motion motion,
                                            int sign) {
  for_each_quad(job, space, all, window, motion, thread_index(), kThreads,
                [&](Errors& stored, uint32_t across, int down, uint32_t prediction) {
                  Errors errors = stored;
#pragma unroll
                  for (int i = 0; i < kQuad; ++i)
                    errors.at[i] += sign * down * byte_of(across, i) * byte_of(prediction, i);
                  stored = errors;
                });
}

// Each call that writes shared memory waits before and after, unless the call before it has.
class BlockMeter {
 public:
  __device__ BlockMeter(const DecisionJob& job, Workspace& space) : job_(job), space_(space) {}

  __device__ Cells& cells() const { return space_.cells; }

  template <class Work>
  __device__ void for_each(int count, Work work) const {
    __syncthreads();
    if (thread_index() < count) work(thread_index());
    __syncthreads();
  }

  template <class KeyOf>
  __device__ uint32_t least(int count, KeyOf key_of) {
    uint32_t key = UINT32_MAX;
#pragma unroll 1
    for (int i = warp_index(); i < count; i += kWarps) key = min(key, key_of(i));
    uint32_t* keys = space_.keys[turn_ ^= 1];  // A slow warp may still be reading the others.
    if (lane_index() == 0) keys[warp_index()] = key;
    __syncthreads();
    return warp_min(keys[lane_index() % kWarps]);
  }

  // Outside the picture, errors and weights are both zero.
  __device__ void start(BlockSquare all) {
    all_ = all;
    const PlaneView<uint8_t> source = job_.source[0];
    const int span = job_.grid.across.span(all.blocks);
    for (int j = warp_index(); j < span; j += kWarps) {
      const int y = job_.grid.down.start(all.row) + j;
      for (int i = lane_index(); i < span; i += kWarp) {
        const int x = job_.grid.across.start(all.column) + i;
        const bool is_inside = x >= 0 && y >= 0 && x < source.size.width && y < source.size.height;
        space_.errors[j][i / kQuad].at[i % kQuad] = is_inside ? 64 * source.row(y)[x] : 0;
      }
    }
  }

  __device__ void focus(BlockSquare window) {
    window_ = window;
    for_each(job_.grid.across.span(window.blocks), [&](int i) {
      space_.weights[0][i] = job_.grid.across.weight(window.column, window.blocks, i);
      space_.weights[1][i] = job_.grid.down.weight(window.row, window.blocks, i);
    });
  }

  __device__ void add(const Motion& motion, int sign) const {
    add_prediction(job_, space_, all_, window_, motion, sign);
    __syncthreads();
  }

  __device__ uint32_t error(const Motion& motion) const {
    return error_of(job_, space_, all_, window_, motion);
  }

  __device__ static int sum(PlaneView<uint8_t> plane, SampleArea area) {
    uint32_t total = 0;
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left + lane_index(); x < area.right; x += kWarp) total += plane.row(y)[x];
    }
    return static_cast<int>(warp_sum(total));
  }

 private:
  const DecisionJob& job_;
  Workspace& space_;
  BlockSquare all_{}, window_{};
  int turn_ = 0;
};

__global__ void __launch_bounds__(kThreads, 5)
    improve_superblocks(WB_GRID_CONSTANT const DecisionJob job, DecisionPass pass, int parities) {
  __shared__ Pack<uint8_t, sizeof(Workspace)> storage;  // Shared objects may have no initialisers.
  BlockMeter meter(job, reinterpret_cast<Workspace&>(storage));
  SuperblockSearch(job, meter, parities, static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y))
      .run(pass);
}

using Block = Patches<1, 1>;

__global__ void __launch_bounds__(Block::kThreads)
    seed_blocks(WB_GRID_CONSTANT const DecisionJob job) {
  if (Block::is_outside(job.blocks.size)) return;
  job.blocks.row(Block::top())[Block::left()] = seed_of(job, {Block::left(), Block::top(), 1});
}

void seed(Stream& stream, const DecisionJob& job) {
  GpuStream::of(stream).launch(seed_blocks, Block::grid(job.blocks.size), Block::kThreads, job);
}

void improve(Stream& stream, const DecisionJob& job, DecisionPass pass, int parities) {
  const Size size = class_size(job.grid, parities);
  if (size.area() == 0) return;
  GpuStream::of(stream).launch(improve_superblocks, dim3(size.width, size.height), kThreads, job,
                               pass, parities);
}

}  // namespace
}  // namespace gpu

const DecisionKernels& gpu_decision() {
  static const DecisionKernels kKernels{gpu::seed, gpu::improve};
  return kKernels;
}

}  // namespace wavebrook
