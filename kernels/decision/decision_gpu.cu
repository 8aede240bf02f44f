// A thread block takes a superblock, whose errors stay in shared memory. All its warps follow the
// search in step. A lane thinks up each candidate, and the warps share out those that are new.
#include <bit>

#include "kernels/decision/superblock.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
static_assert(kMaxWindow < kThreads);

using Errors = Pack<int16_t, kQuad>;
constexpr int kErrorStride = kMaxWindow / kQuad;

// What a sweep needs to know of the window in focus. Each thread keeps to a column of quads, and so
// to its weights across.
struct alignas(16) Focus {
  int left, top, span;
  int first_error;        // In quads.
  int quads, reciprocal;  // Of a row; and 65536 over that, a little more.
};

struct Workspace {
  MotionCache cache;
  Errors errors[kMaxWindow * kErrorStride];
  alignas(kQuad) uint8_t weights[2][kMaxWindow];  // Across, and down.
  Focus focus;
  HalfSamples references[2];
  int precision;
  uint32_t exchange[2][kWarps];
};

__device__ Workspace& workspace() {
  __shared__ Pack<uint8_t, sizeof(Workspace)> storage;  // Shared objects may have no initialisers.
  return reinterpret_cast<Workspace&>(storage);
}

__device__ uint32_t mean_of_bytes(uint32_t a, uint32_t b) {
  return (a | b) - (((a ^ b) & 0xFEFEFEFE) >> 1);
}

// Rows of a reference are aligned, so the same permutation serves a whole window.
class Corner {
 public:
  __device__ explicit Corner(const uint8_t* first) {
    const auto address = reinterpret_cast<uintptr_t>(first);
    words_ = reinterpret_cast<const uint32_t*>(address & -uintptr_t{kQuad});
    alignment_ = 0x3210 + 0x1111 * (address % kQuad);
  }

  __device__ uint32_t operator()(int word) const {
    return permute_bytes(__ldg(words_ + word), __ldg(words_ + word + 1), alignment_);
  }

 private:
  const uint32_t* words_;
  uint32_t alignment_;
};

template <class One, class Other>
__device__ auto mean_of(One one, Other other) {
  return [=](int word) { return mean_of_bytes(one(word), other(word)); };
}

// Calls use() with a function that gives the quads of a displaced reference. Unless both fractions
// are quarters, the two diagonals have the same mean.
template <class Use>
__device__ void with_reference(Vector vector, int reference, Use use) {
  const Workspace& space = workspace();
  const Fetch fetch(space.references[reference], space.focus.left, space.focus.top, vector, {},
                    space.precision);
  const auto falling = mean_of(Corner(fetch.corners[0]), Corner(fetch.corners[3]));
  if (fetch.weight(3) == 0) return use(falling);
  use(mean_of(falling, mean_of(Corner(fetch.corners[1]), Corner(fetch.corners[2]))));
}

// Each kind of prediction gets a loop of its own.
template <class Use>
__device__ void with_prediction(const Motion& motion, Use use) {
  if (motion.references == 0)
    return use([&](int /*word*/) { return 0x01010101U * (motion.dc[0] + 128); });
  const int first = motion.references == 2 ? 1 : 0;
  with_reference(motion.vector(first), first, [&](auto one) {
    if (motion.references != 3) return use(one);
    with_reference(motion.vectors[1], 1, [&](auto other) { use(mean_of(one, other)); });
  });
}

// Calls visit(errors, weighted prediction) for one thread's share of the quads in focus.
template <class Visit>
__device__ void for_each_quad(const Motion& motion, int thread, int threads, Visit visit) {
  Workspace& space = workspace();
  const Focus focus = space.focus;
  const int rows_at_once = threads * focus.reciprocal >> 16;
  const int first_row = thread * focus.reciprocal >> 16;
  const int x = thread - first_row * focus.quads;
  const int end_row = first_row < rows_at_once ? focus.span : 0;
  const int stride = space.references[0].stride / kQuad;
  const uint32_t across = reinterpret_cast<const uint32_t*>(space.weights[0])[x];
  with_prediction(motion, [&](auto predict) {
#pragma unroll 1
    for (int y = first_row; y < end_row; y += rows_at_once) {
      const uint32_t prediction = predict(y * stride + x);
      const uint32_t down = space.weights[1][y];
      // A dot product with a single weight picks a sample and weighs it at once.
      int weighted[kQuad];
#pragma unroll
      for (int i = 0; i < kQuad; ++i)
        weighted[i] = dot_of_bytes(prediction, (across & 0xFFU << 8 * i) * down);
      visit(space.errors[focus.first_error + y * kErrorStride + x], weighted);
    }
  });
}

// The search calls these two from many places, and one copy of each stays in NVIDIA's instruction
// cache.
__device__ WB_ONE_COPY uint32_t error_of(Motion motion, int thread, int threads) {
  uint32_t total = 0;
  for_each_quad(motion, thread, threads, [&](Errors errors, const int* weighted) {
#pragma unroll
    for (int i = 0; i < kQuad; ++i) total = __sad(errors.at[i], weighted[i], total);
  });
  return warp_sum(total);
}

__device__ WB_ONE_COPY void add_prediction(Motion motion, int sign) {
  for_each_quad(motion, thread_index(), kThreads, [&](Errors& stored, const int* weighted) {
    Errors errors = stored;
#pragma unroll
    for (int i = 0; i < kQuad; ++i) errors.at[i] += sign * weighted[i];
    stored = errors;
  });
}

template <class T>
__device__ T from_lane(T value, int lane) {
  auto words = std::bit_cast<Pack<uint32_t, sizeof(T) / 4>>(value);
#pragma unroll
  for (uint32_t& word : words.at) word = shuffle(word, lane);
  return std::bit_cast<T>(words);
}

// Each call that writes shared memory waits before and after, unless the call before it has.
class BlockMeter {
 public:
  __device__ explicit BlockMeter(const DecisionJob& job) : job_(job) {
    if (thread_index() != 0) return;
    for (const int i : {0, 1}) workspace().references[i] = job.references[i];
    workspace().precision = job.precision;
  }

  __device__ MotionCache& cache() const { return workspace().cache; }

  template <class Work>
  __device__ void for_each(int count, Work work) const {
    __syncthreads();
    if (thread_index() < count) work(thread_index());
    __syncthreads();
  }

  template <class CandidateAt>
  __device__ uint32_t least(int count, CandidateAt candidate_at) {
    const Candidate mine = candidate_at(min(lane_index(), count - 1));
    const uint64_t print = fingerprint(mine.motion);
    uint32_t key = UINT32_MAX;
#pragma unroll 1
    for (uint32_t left = ballot(lane_index() < count && mine.may_win); left != 0;
         left &= left - 1) {
      const int i = __ffs(left) - 1;
      const bool is_ours = tried_count_ % kWarps == warp_index();
      if (!is_new(from_lane(print, i)) || !is_ours) continue;
      const uint32_t error = error_of(from_lane(mine.motion, i), lane_index(), kWarp);
      if (lane_index() == i) key = mine.key(error, i);
    }
    return warp_min(of_each_warp(warp_min(key)));
  }

  // Outside the picture, errors and weights are both zero.
  __device__ void start(BlockSquare all) {
    all_ = all;
    const PlaneView<uint8_t> source = job_.source[0];
    const int span = job_.grid.across.span(all.blocks);
    const int x = job_.grid.across.start(all.column) + thread_index();
    if (thread_index() >= span) return;
#pragma unroll 12
    for (int j = 0; j < span; ++j) {
      const int y = job_.grid.down.start(all.row) + j;
      const bool is_inside = x >= 0 && y >= 0 && x < source.size.width && y < source.size.height;
      workspace().errors[j * kErrorStride + thread_index() / kQuad].at[thread_index() % kQuad] =
          is_inside ? 64 * __ldg(source.row(y) + x) : 0;
    }
  }

  __device__ void focus(BlockSquare window) {
    const BlockGrid& grid = job_.grid;
    const int span = grid.across.span(window.blocks);
    tried_ = kNoFingerprint;
    for_each(span + 1, [&](int i) {
      if (i < span) {
        workspace().weights[0][i] = grid.across.weight(window.column, window.blocks, i);
        workspace().weights[1][i] = grid.down.weight(window.row, window.blocks, i);
        return;
      }
      const int x = (window.column - all_.column) * grid.across.separation;
      const int y = (window.row - all_.row) * grid.across.separation;
      workspace().focus = {grid.across.start(window.column),
                           grid.down.start(window.row),
                           span,
                           y * kErrorStride + x / kQuad,
                           span / kQuad,
                           (1 << 16) / (span / kQuad) + 1};
    });
  }

  __device__ static void add(const Motion& motion, int sign) {
    add_prediction(motion, sign);
    __syncthreads();
  }

  __device__ uint32_t error(const Motion& motion) {
    return sum_over_warps(error_of(motion, thread_index(), kThreads));
  }

  __device__ int sum(PlaneView<uint8_t> plane, Area area) {
    constexpr int kAcross = 16;
    uint32_t total = 0;
    for (int y = area.top + thread_index() / kAcross; y < area.bottom; y += kThreads / kAcross) {
#pragma unroll 1
      for (int x = area.left + thread_index() % kAcross; x < area.right; x += kAcross)
        total += plane.row(y)[x];
    }
    return static_cast<int>(sum_over_warps(warp_sum(total)));
  }

 private:
  static constexpr uint64_t kNoFingerprint = 256;  // No motion has it.

  // The lanes remember the latest motions that were tried in this window.
  __device__ bool is_new(uint64_t print) {
    if (ballot(tried_ == print) != 0) return false;
    if (tried_count_++ % kWarp == lane_index()) tried_ = print;
    return true;
  }

  // Gives each lane the value of one warp.
  __device__ uint32_t of_each_warp(uint32_t value) {
    uint32_t* values =
        workspace().exchange[parity_ ^= 1];  // A slow warp may still be reading the others.
    if (lane_index() == 0) values[warp_index()] = value;
    __syncthreads();
    return values[lane_index() % kWarps];
  }

  __device__ uint32_t sum_over_warps(uint32_t value) {
    value = of_each_warp(value);
    return warp_sum(lane_index() < kWarps ? value : 0);
  }

  const DecisionJob& job_;
  BlockSquare all_{};
  int parity_ = 0;
  uint64_t tried_ = kNoFingerprint;
  int tried_count_ = 0;
};

__global__ void WB_LAUNCH_BOUNDS(kThreads, 5)
    improve_superblocks(WB_GRID_CONSTANT const DecisionJob job, DecisionPass pass, int parities) {
  BlockMeter meter(job);
  SuperblockSearch(job, meter, parities, static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y))
      .run(pass);
}

using Single = Patches<1, 1>;

__global__ void __launch_bounds__(Single::kThreads)
    seed_blocks(WB_GRID_CONSTANT const DecisionJob job) {
  if (Single::is_outside(job.blocks.size)) return;
  job.blocks.row(Single::top())[Single::left()] = seed_of(job, {Single::left(), Single::top(), 1});
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_seed_motion(Stream& stream, const DecisionJob& job) {
  using namespace gpu;
  GpuStream::of(stream).launch(seed_blocks, Single::grid(job.blocks.size), Single::kThreads, job);
}

void wavebrook::gpu_improve_motion(Stream& stream, const DecisionJob& job, DecisionPass pass,
                                   int parities) {
  using namespace gpu;
  const Size size = class_size(job.grid, parities);
  if (size.area() == 0) return;
  GpuStream::of(stream).launch(improve_superblocks, dim3(size.width, size.height), kThreads, job,
                               pass, parities);
}
