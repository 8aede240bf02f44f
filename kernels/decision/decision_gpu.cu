// A thread block takes a superblock, whose errors stay in shared memory. All its warps follow the
// search in step, but only one thinks up the candidates, with a lane for each. Then they all share
// out the measuring, in which a lane takes a tile at a time.
#include "kernels/decision/superblock.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

static_assert(kErrorTile == kQuad);

// Smaller blocks have too little to measure for as many warps.
constexpr int threads_for(int separation) { return separation / kQuad * kWarp; }
constexpr int tiles_for(int separation) {
  return (kSuperblock * separation + kMaxSearchedOverlap) / kQuad;
}
constexpr int kMaxTiles = tiles_for(kMaxSearchedSeparation);

__device__ int threads() { return static_cast<int>(blockDim.x); }
__device__ int warps() { return threads() / kWarp; }

// Four rows of four bytes.
using Tile = Pack<uint32_t, kQuad>;

__device__ Tile mean_of(Tile a, const Tile& b) {
#pragma unroll
  for (int j = 0; j < kQuad; ++j)
    a.at[j] = (a.at[j] | b.at[j]) - (((a.at[j] ^ b.at[j]) & 0xFEFEFEFE) >> 1);
  return a;
}

// The corner is where the superblock's window starts in a plane of half samples. Its rows are
// aligned, so the same permutation serves them all.
__device__ Tile load_tile(const uint8_t* corner, const int (&rows)[kQuad]) {
  const auto address = reinterpret_cast<uintptr_t>(corner);
  const auto* words = reinterpret_cast<const uint32_t*>(address & -uintptr_t{kQuad});
  const uint32_t alignment = 0x3210 + 0x1111 * (static_cast<uint32_t>(address) % kQuad);
  Tile tile;
#pragma unroll
  for (int j = 0; j < kQuad; ++j) {
    const uint32_t* row = words_after(words, rows[j]);
    tile.at[j] = permute_bytes(__ldg(row), __ldg(row + 1), alignment);
  }
  return tile;
}

// Says where the samples of a motion's prediction are.
class Sampler {
 public:
  __device__ void assign(const DecisionJob& job, const Motion& motion, int left, int top) {
    int used = 0;
#pragma unroll
    for (int reference = 0; reference < 2; ++reference) {
      if (!motion.uses(reference)) continue;
      const Fetch fetch(job.references[reference], left, top, motion.vector(reference), {},
                        job.precision);
#pragma unroll
      for (int i = 0; i < 4; ++i) corners_[used][i] = fetch.corners[i];
      fractions_[used++] = (fetch.fraction_x != 0) + (fetch.fraction_y != 0);
    }
    references_ = used;
    flat_ = 0x01010101U * (motion.dc[0] + 128);
  }

  __device__ Tile predict(const int (&rows)[kQuad]) const {
    if (references_ == 0) return {{flat_, flat_, flat_, flat_}};
    Tile tile{};
#pragma unroll 1
    for (int i = 0; i < references_; ++i) {
      const Tile next = displaced(i, rows);
      tile = i == 0 ? next : mean_of(tile, next);
    }
    return tile;
  }

 private:
  // Each case has all of its loads under way at once.
  __device__ Tile displaced(int reference, const int (&rows)[kQuad]) const {
    const auto corner = [&](int i) { return load_tile(corners_[reference][i], rows); };
    if (fractions_[reference] == 0) return corner(0);
    if (fractions_[reference] == 1) return mean_of(corner(0), corner(3));
    return mean_of(mean_of(corner(0), corner(3)), mean_of(corner(1), corner(2)));
  }

  const uint8_t* corners_[2][4];
  int references_, fractions_[2];
  uint32_t flat_;
};

// The new candidates of one call. There are two such rounds, as a slow warp may still be reading
// the one before.
struct Round {
  Motion motions[kMaxCandidates];
  uint32_t totals[kMaxCandidates];
  int count;
};

// This is the upper or lower half of a tile. It holds the errors negated.
using HalfTile = Pack<int16_t, 2 * kQuad>;

struct Workspace {
  MotionCache cache;
  Sampler samplers[kCacheSide * kCacheSide];
  Round rounds[2];
  HalfTile* errors;  // All upper halves come first.
  int side;          // The superblock's window has so many tiles a side.
  // Across and down, each entry is the weights of the cache's first so many blocks together.
  uint32_t weights[2][kCacheSide + 1][kMaxTiles];
  int stride;  // A reference has so many words in a row.
};

__device__ Workspace& workspace() {
  __shared__ Pack<uint8_t, sizeof(Workspace)> storage;  // Shared objects may have no initialisers.
  return reinterpret_cast<Workspace&>(storage);
}

// A square of the cache's blocks, and the tiles that it covers.
struct Focus {
  __device__ int tiles() const { return side * ((side + row_step - 1) / row_step); }

  int column, row, blocks;
  int left, top, side;
  int row_step;
  int reciprocal;  // It is a little more than 65536 over the side.
};

// One tile of the superblock's window, with its errors in registers.
class ErrorTile {
 public:
  __device__ ErrorTile(const Focus& focus, int number) {
    const int row = number * focus.reciprocal >> 16;
    x = focus.left + number - row * focus.side;
    y = focus.top + row * focus.row_step;
#pragma unroll
    for (int j = 0; j < kQuad; ++j) rows[j] = (kQuad * y + j) * workspace().stride + x;
  }

  __device__ HalfTile& place_of(int half) const {
    return workspace().errors[(half * workspace().side + y) * workspace().side + x];
  }

  __device__ void load() {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const HalfTile stored = place_of(half);
#pragma unroll
      for (int i = 0; i < 2 * kQuad; ++i) errors[2 * half + i / kQuad][i % kQuad] = stored.at[i];
    }
  }

  __device__ void store() const {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      HalfTile stored;
#pragma unroll
      for (int i = 0; i < 2 * kQuad; ++i)
        stored.at[i] = static_cast<int16_t>(errors[2 * half + i / kQuad][i % kQuad]);
      place_of(half) = stored;
    }
  }

  // Gives the weights of a square of blocks, as a byte for each sample.
  __device__ Tile weights(int column, int row, int blocks) const {
    const auto& sums = workspace().weights;
    const uint32_t across = sums[0][column + blocks][x] - sums[0][column][x];
    const uint32_t down = sums[1][row + blocks][y] - sums[1][row][y];
    Tile tile;
#pragma unroll
    for (int j = 0; j < kQuad; ++j) tile.at[j] = across * (down >> 8 * j & 0xFF);
    return tile;
  }

  // A dot product with a single weight picks a sample, weighs it and adds it at once.
  __device__ static int weighted(const Tile& prediction, const Tile& weights, int i, int j,
                                 int sum) {
    return static_cast<int>(dot_of_bytes(prediction.at[j], weights.at[j] & 0xFFU << 8 * i, sum));
  }

  __device__ void add(const Tile& prediction, const Tile& weights, int sign) {
#pragma unroll
    for (int k = 0; k < kQuad * kQuad; ++k)
      errors[k / kQuad][k % kQuad] -= sign * weighted(prediction, weights, k % kQuad, k / kQuad, 0);
  }

  __device__ uint32_t error(const Tile& prediction, const Tile& weights) const {
    uint32_t plain = 0, across = 0, down = 0;
    int left[kQuad][kQuad];
#pragma unroll
    for (int k = 0; k < kQuad * kQuad; ++k) {
      const int i = k % kQuad, j = k / kQuad;
      left[j][i] = weighted(prediction, weights, i, j, errors[j][i]);
      plain = __sad(left[j][i], 0, plain);
      if (i > 0) across = __sad(left[j][i], left[j][i - 1], across);
      if (j > 0) down = __sad(left[j][i], left[j - 1][i], down);
    }
    return plain + across + down;
  }

  int x, y;
  int rows[kQuad];  // These words of a reference start its rows.
  int errors[kQuad][kQuad];
};

// The search calls the next four from many places, and one copy of each stays in NVIDIA's
// instruction cache. Each warp takes an equal run of all pairs of a candidate and kWarp tiles.
__device__ WB_ONE_COPY void measure(Focus focus, int parity) {
  Round& round = workspace().rounds[parity];
  const int count = round.count;
  const int pairs = divide_up(focus.tiles(), kWarp) * count;
  const int end = pairs * (warp_index() + 1) / warps();
  const int begin = pairs * warp_index() / warps();
  int number = lane_index();
#pragma unroll 1
  for (int first = 0; first < end; first += count, number += kWarp) {
    if (first + count <= begin) continue;
    ErrorTile tile(focus, min(number, focus.tiles() - 1));
    tile.load();
    const Tile weights = tile.weights(focus.column, focus.row, focus.blocks);
#pragma unroll 1
    for (int i = max(begin - first, 0); i < min(end - first, count); ++i) {
      const uint32_t error = tile.error(workspace().samplers[i].predict(tile.rows), weights);
      const uint32_t sum = warp_sum(number < focus.tiles() ? error : 0);
      if (lane_index() == 0) atomicAdd(&round.totals[i], sum * focus.row_step);
    }
  }
}

__device__ WB_ONE_COPY void add_prediction(Focus focus, int sign) {
#pragma unroll 1
  for (int number = thread_index(); number < focus.tiles(); number += threads()) {
    ErrorTile tile(focus, number);
    const Tile prediction = workspace().samplers[0].predict(tile.rows);
    tile.load();
    tile.add(prediction, tile.weights(focus.column, focus.row, focus.blocks), sign);
    tile.store();
  }
}

__device__ WB_ONE_COPY void assign_sampler(int index, const DecisionJob& job, Motion motion,
                                           int left, int top) {
  workspace().samplers[index].assign(job, motion, left, top);
}

__device__ WB_ONE_COPY uint32_t price_of(MotionRate rate, Motion motion) {
  return rate.price(motion);
}

// Each call that writes shared memory waits before and after, unless the call before it has.
class BlockMeter {
 public:
  __device__ BlockMeter(const DecisionJob& job, HalfTile* errors) : job_(job) {
    if (thread_index() != 0) return;
    workspace().errors = errors;
    workspace().side = job.grid.across.span(kSuperblock) / kQuad;
    workspace().stride = job.references[0].stride / kQuad;
  }

  __device__ static MotionCache& cache() { return workspace().cache; }

  template <class Work>
  __device__ static void for_each(int count, Work work) {
    __syncthreads();
    if (thread_index() < count) work(thread_index());
    __syncthreads();
  }

  __device__ void start(BlockSquare superblock) {
    superblock_ = superblock;
    focus(superblock);
    const int span = kQuad * focus_.side;
    for (int i = thread_index(); i < 2 * span; i += threads()) {
      if (i < span) sum_weights(0, job_.grid.across, superblock.column, i);
      if (i >= span) sum_weights(1, job_.grid.down, superblock.row, i - span);
    }
    for_each(kCacheSide * kCacheSide,
             [&](int i) { sample(i, cache().now[i / kCacheSide][i % kCacheSide]); });
#pragma unroll 1
    for (int number = thread_index(); number < focus_.tiles(); number += threads()) {
      ErrorTile tile(focus_, number);
      load_source(tile);
      subtract_ring(tile);
      tile.store();
    }
    __syncthreads();
  }

  __device__ void focus(BlockSquare window) {
    const int x = window.column - superblock_.column;
    const int y = window.row - superblock_.row;
    const int tiles_per_block = job_.grid.across.separation / kQuad;
    const int side = job_.grid.across.span(window.blocks) / kQuad;
    focus_ = {x + 1, y + 1, window.blocks,       x * tiles_per_block, y * tiles_per_block,
              side,  1,     (1 << 16) / side + 1};
    tried_ = kNoFingerprint;
  }

  __device__ void add(const Motion& motion, int sign) const {
    if (is_leader() && lane_index() == 0) sample(0, motion);
    __syncthreads();
    add_prediction(focus_, sign);
    __syncthreads();
  }

  template <class MotionAt>
  __device__ Choice least(int count, MotionAt motion_at, const Terms& terms) {
    parity_ ^= 1;
    if (is_leader()) {
      const Motion motion = terms.rate.made_safe(motion_at(min(lane_index(), count - 1)));
      const uint32_t price = price_of(terms.rate, motion);
      enter(motion, price, lane_index() < count && terms.admits(price));
    }
    const Round& round = measure_round(terms.row_step);
    if (round.count == 0) return {};
    const int place = min(lane_index(), round.count - 1);
    const uint32_t key = warp_min(round.totals[place] / Choice::kCostUnit * kMaxCandidates + place);
    return {round.motions[key % kMaxCandidates], key / kMaxCandidates};
  }

  __device__ uint32_t error() {
    parity_ ^= 1;
    if (is_leader()) enter(black(), 0, lane_index() == 0);
    return measure_round(1).totals[0];
  }

  __device__ int sum(PlaneView<uint8_t> plane, Area area) {
    constexpr int kAcross = 16;
    uint32_t total = 0;
    for (int y = area.top + thread_index() / kAcross; y < area.bottom; y += threads() / kAcross) {
#pragma unroll 1
      for (int x = area.left + thread_index() % kAcross; x < area.right; x += kAcross)
        total += plane.row(y)[x];
    }
    total = warp_sum(total);
    uint32_t* sums = workspace().rounds[parity_ ^= 1].totals;
    if (lane_index() == 0) sums[warp_index()] = total;
    __syncthreads();
    return static_cast<int>(warp_sum(lane_index() < warps() ? sums[lane_index()] : 0));
  }

 private:
  static constexpr uint64_t kNoFingerprint = 256;  // No motion has it.

  __device__ bool is_leader() const { return warp_index() == leader_; }

  __device__ const Round& measure_round(int row_step) const {
    __syncthreads();
    const Round& round = workspace().rounds[parity_];
    if (round.count == 0) return round;
    Focus measured = focus_;
    measured.row_step = row_step;
    measure(measured, parity_);
    __syncthreads();
    return round;
  }

  __device__ int left() const { return job_.grid.across.start(superblock_.column); }
  __device__ int top() const { return job_.grid.down.start(superblock_.row); }
  __device__ void sample(int index, const Motion& motion) const {
    assign_sampler(index, job_, motion, left(), top());
  }

  // Takes the superblock's first block, and a sample of its window.
  __device__ static void sum_weights(int direction, const BlockAxis& axis, int first, int i) {
    const int from = max(first - 1, 0);
#pragma unroll 1
    for (int blocks = 0; blocks <= kCacheSide; ++blocks) {
      const int count = min(first - 1 + blocks, axis.blocks) - from;
      reinterpret_cast<uint8_t*>(workspace().weights[direction][blocks])[i] =
          count > 0 ? axis.weight(from, count, i + (first - from) * axis.separation) : 0;
    }
  }

  __device__ void load_source(ErrorTile& tile) const {
    const PlaneView<uint8_t> source = job_.source[0];
#pragma unroll
    for (int k = 0; k < kQuad * kQuad; ++k) {
      const int x = left() + kQuad * tile.x + k % kQuad;
      const int y = top() + kQuad * tile.y + k / kQuad;
      const bool is_inside = x >= 0 && y >= 0 && x < source.size.width && y < source.size.height;
      tile.errors[k / kQuad][k % kQuad] = is_inside ? -64 * __ldg(source.row(y) + x) : 0;
    }
  }

  // Up to four blocks overlap a tile.
  __device__ void subtract_ring(ErrorTile& tile) const {
    const int separation = job_.grid.across.separation;
#pragma unroll 1
    for (int i = 0; i < 4; ++i) {
      const int column = kQuad * tile.x / separation + i % 2;
      const int row = kQuad * tile.y / separation + i / 2;
      if (min(column, row) > 0 && max(column, row) <= kSuperblock) continue;
      const Tile weights = tile.weights(column, row, 1);
      if ((weights.at[0] | weights.at[1] | weights.at[2] | weights.at[3]) == 0) continue;
      tile.add(workspace().samplers[row * kCacheSide + column].predict(tile.rows), weights, -1);
    }
  }

  // Enters those of the lanes' candidates that are new. The lanes remember the latest motions that
  // were tried in this window.
  __device__ void enter(const Motion& motion, uint32_t price, bool may_win) {
    const uint64_t print = fingerprint(motion);
    int entered = 0;
    int place = -1;
#pragma unroll 1
    for (uint32_t lanes = ballot(may_win); lanes != 0; lanes &= lanes - 1) {
      const int lane = __ffs(lanes) - 1;
      const uint64_t theirs = uint64_t{shuffle(static_cast<uint32_t>(print >> 32), lane)} << 32 |
                              shuffle(static_cast<uint32_t>(print), lane);
      if (ballot(tried_ == theirs) != 0) continue;
      if (tried_count_++ % kWarp == lane_index()) tried_ = theirs;
      if (lane == lane_index()) place = entered;
      ++entered;
    }
    Round& round = workspace().rounds[parity_];
    if (lane_index() == 0) round.count = entered;
    if (place < 0) return;
    round.motions[place] = motion;
    round.totals[place] = price;
    sample(place, motion);
  }

  const DecisionJob& job_;
  BlockSquare superblock_{};
  Focus focus_{};
  // The same warp of every block would share one scheduler.
  int leader_ = static_cast<int>(blockIdx.x + blockIdx.y) % warps();
  int parity_ = 0;
  uint64_t tried_ = kNoFingerprint;
  unsigned tried_count_ = 0;
};

// Shared memory comes out of the first cache, in which the references should stay.
template <int kSeparation>
__global__ void WB_LAUNCH_BOUNDS(threads_for(kSeparation), 20 * kWarp / threads_for(kSeparation))
    improve_superblocks(WB_GRID_CONSTANT const DecisionJob job, DecisionPass pass, int parities) {
  __shared__ HalfTile errors[2 * tiles_for(kSeparation) * tiles_for(kSeparation)];
  BlockMeter meter(job, errors);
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
  const int separation = job.grid.across.separation;
  const auto kernel = separation == 8    ? improve_superblocks<8>
                      : separation == 12 ? improve_superblocks<12>
                                         : improve_superblocks<kMaxSearchedSeparation>;
  GpuStream::of(stream).launch(kernel, dim3(size.width, size.height), threads_for(separation), job,
                               pass, parities);
}
