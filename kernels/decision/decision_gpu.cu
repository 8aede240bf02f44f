// A thread block takes a superblock, whose errors stay in shared memory. One warp leads the search,
// with a lane for each candidate. Then all warps share out the measuring, in which a lane takes a
// tile at a time. A superblock needs a hundred such rounds in turn, so their latency is what
// counts.
#include <bit>
#include <optional>

#include "kernels/decision/superblock.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

static_assert(kErrorTile == kQuad);

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
constexpr int kMaxTiles = (kSuperblock * kMaxSearchedSeparation + kMaxSearchedOverlap) / kQuad;

// Four rows of four bytes.
using Tile = Pack<uint32_t, kQuad>;

__device__ Tile mean_of(Tile a, const Tile& b) {
#pragma unroll
  for (int j = 0; j < kQuad; ++j)
    a.at[j] = (a.at[j] | b.at[j]) - (((a.at[j] ^ b.at[j]) & 0xFEFEFEFE) >> 1);
  return a;
}

// A motion, and where the superblock's window starts in the half samples that predict it.
struct Sampler {
  __device__ Sampler(const DecisionJob& job, const Motion& of, BlockSquare superblock)
      : motion(of) {
#pragma unroll
    for (int reference = 0; reference < 2; ++reference) {
      const Fetch fetch(job.references[reference], job.grid.across.start(superblock.column),
                        job.grid.down.start(superblock.row), of.vector(reference), {},
                        job.precision);
      corners[reference] = {{fetch.corners[0], fetch.corners[3]}};
    }
  }

  Motion motion;
  Pack<const uint8_t*, 2> corners[2];
};

// Predicts one tile. The candidates of a round often share a vector, so it keeps the latest samples
// of each reference.
class TilePredictor {
 public:
  // Takes the tile's place in the superblock's window.
  __device__ TilePredictor(const DecisionJob& job, int x, int y)
      : stride_(job.references[0].stride / kQuad), first_word_(kQuad * y * stride_ + x) {}

  __device__ Tile predict(const Sampler& sampler) {
    // Read as words, the motion takes one load and a vector one comparison.
    const auto words = std::bit_cast<Pack<uint32_t, 4>>(sampler.motion);
    const auto motion = std::bit_cast<Motion>(words);
#pragma unroll
    for (int reference = 0; reference < 2; ++reference) {
      const uint32_t vector = words.at[reference];
      if (!motion.uses(reference) || vector == vectors_[reference]) continue;
      vectors_[reference] = vector;
      const Pack<const uint8_t*, 2> corners = sampler.corners[reference];
      const uint8_t *one = corners.at[0], *other = corners.at[1];
      tiles_[reference] = one == other ? load(one) : mean_of(load(one), load(other));
    }
    if (motion.references == kBothReferences) return mean_of(tiles_[0], tiles_[1]);
    const uint32_t flat = 0x01010101U * (motion.dc[0] + 128);
    Tile tile;
#pragma unroll
    for (int j = 0; j < kQuad; ++j) {
      const uint32_t moved = motion.uses(0) ? tiles_[0].at[j] : tiles_[1].at[j];
      tile.at[j] = motion.references == kIntra ? flat : moved;
    }
    return tile;
  }

 private:
  static constexpr uint32_t kNoVector = 0x8000;  // No search goes so far.

  // A reference's rows are aligned, so the same shift serves them all.
  __device__ Tile load(const uint8_t* corner) const {
    const auto address = reinterpret_cast<uintptr_t>(corner);
    const auto* words = reinterpret_cast<const uint32_t*>(address & -uintptr_t{kQuad});
    Tile tile;
#pragma unroll
    for (int j = 0; j < kQuad; ++j) {
      words += j == 0 ? first_word_ : stride_;
      tile.at[j] = __funnelshift_r(__ldg(words), __ldg(words + 1), 8 * address);
    }
    return tile;
  }

  uint32_t stride_, first_word_;
  uint32_t vectors_[2] = {kNoVector, kNoVector};
  Tile tiles_[2] = {};
};

// This is the upper or lower half of a tile. It holds the errors negated.
using HalfTile = Pack<int16_t, 2 * kQuad>;

struct Workspace {
  HalfTile errors[2][kMaxTiles * kMaxTiles];
  MotionCache cache;
  // Across and down, each entry is the weights of the cache's first so many blocks together.
  uint32_t weights[2][kCacheSide + 1][kMaxTiles];

  // The samplers are those of the cache at the start, and later those of a round's candidates.
  Sampler samplers[kCacheSide * kCacheSide];
  uint32_t totals[kMaxCandidates];
  int count;  // A round without candidates ends the search.
  UnitMotion found;

  uint64_t tried[kTriedSlots];
  int first_lanes[kTriedSlots];  // Candidates that are alike meet here.
};

__device__ Workspace& workspace() {
  __shared__ Pack<uint8_t, sizeof(Workspace)> storage;  // Shared objects may have no initialisers.
  return reinterpret_cast<Workspace&>(storage);
}

// A square of the cache's blocks, and the tiles that it covers.
struct Focus {
  __device__ int tiles() const { return side * ((side + row_step - 1) >> (row_step - 1)); }

  int column, row, blocks;
  int left, top, side;
  int row_step;    // It is 1 or 2.
  int reciprocal;  // It is a little more than 65536 over the side.
};

// One tile of the superblock's window, with its errors in registers.
class ErrorTile {
 public:
  __device__ ErrorTile(const Focus& focus, int number) {
    const int row = number * focus.reciprocal >> 16;
    x = focus.left + number - row * focus.side;
    y = focus.top + row * focus.row_step;
  }

  __device__ void load() {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const HalfTile stored = workspace().errors[half][y * kMaxTiles + x];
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
      workspace().errors[half][y * kMaxTiles + x] = stored;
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
  int errors[kQuad][kQuad];
};

// The warp that leads a unit's search hands its rounds to the others.
class Leader {
 public:
  __device__ Leader(const DecisionJob& job, DecisionPass pass, BlockSquare superblock, Unit unit)
      : job_(job), superblock_(superblock), search_(job, pass, workspace().cache, unit) {
    constexpr uint64_t kNoFingerprint = 256;  // No motion has it.
    for (int slot = lane_index(); slot < kTriedSlots; slot += kWarp) {
      workspace().tried[slot] = kNoFingerprint;
      workspace().first_lanes[slot] = kWarp;
    }
    sync_warp();
  }

  // Takes how many candidates have just been measured, and goes on to the next round that has any.
  __device__ void post_round(int count) {
    if (count > 0) search_.take(least_of(count));
    for (count = 0; !search_.is_over(); search_.take({})) {
      count = enter_candidates();
      if (count > 0) break;
    }
    if (lane_index() != 0) return;
    workspace().count = count;
    if (count == 0) workspace().found = search_.result();
  }

 private:
  __device__ static Choice least_of(int count) {
    const int place = min(lane_index(), count - 1);
    const uint32_t key =
        warp_min(workspace().totals[place] / Choice::kCostUnit * kMaxCandidates + place);
    return {workspace().samplers[key % kMaxCandidates].motion, key / kMaxCandidates};
  }

  // Returns how many were new, and had a chance.
  __device__ int enter_candidates() const {
    const int count = search_.candidates();
    if (count == 0) return 0;
    const int team = count <= kMaxCandidates / 2 ? kMaxCandidates / 2 : kMaxCandidates;
    const Motion motion = search_.candidate(min(lane_index() & (team - 1), count - 1));
    const uint32_t price = price_of(motion, team);
    const bool enters = is_new(motion, lane_index() < count && search_.admits(price));
    const uint32_t entering = ballot(enters);
    if (enters) {
      const int place = __popc(entering & ((1U << lane_index()) - 1));
      workspace().samplers[place] = Sampler(job_, motion, superblock_);
      workspace().totals[place] = price;
    }
    return __popc(entering);
  }

  // Each team of lanes has all the candidates, so the teams share out the dependents.
  __device__ uint32_t price_of(const Motion& motion, int team) const {
    const MotionRate& rate = search_.rate();
    uint32_t bits = 0;
    if (rate.has_dependents()) {
      const int shift = __ffs(team) - 1;
#pragma unroll 1
      for (int i = lane_index() >> shift; i < MotionRate::kDependents; i += kWarp >> shift)
        bits += rate.bits_of_dependent(i, motion);
      for (int mask = team; mask < kWarp; mask *= 2) bits += shuffle_xor(bits, mask);
    }
    return rate.price_of(rate.bits(motion) + static_cast<int>(bits));
  }

  // Of those that are alike, the first is new.
  __device__ static bool is_new(const Motion& motion, bool is_asked) {
    const uint64_t print = fingerprint(motion);
    uint64_t& tried = workspace().tried[slot_of(print)];
    int& first_lane = workspace().first_lanes[slot_of(print)];
    const bool is_untried = is_asked && tried != print;
    if (is_untried) atomicMin(&first_lane, lane_index());
    sync_warp();
    const bool is_first = first_lane == lane_index();
    sync_warp();
    if (is_first) {
      tried = print;
      first_lane = kWarp;
    }
    sync_warp();
    return is_first || (is_untried && tried != print);
  }

  const DecisionJob& job_;
  BlockSquare superblock_;
  UnitSearch search_;
};

// add() does not wait for the other warps, since search() or for_each() follows it and does.
class BlockMeter {
 public:
  __device__ explicit BlockMeter(const DecisionJob& job) : job_(job) {}

  __device__ static MotionCache& cache() { return workspace().cache; }

  template <class Work>
  __device__ static void for_each(int count, Work work) {
    __syncthreads();
    if (thread_index() < count) work(thread_index());
    __syncthreads();
  }

  __device__ void start(BlockSquare superblock, int blocks) {
    superblock_ = superblock;
    focus(superblock);
    sum_weights();
    for_each(kCacheSide * kCacheSide, [&](int i) {
      workspace().samplers[i] =
          Sampler(job_, cache().now[i / kCacheSide][i % kCacheSide], superblock);
    });
    for_each_tile([&](ErrorTile& tile) {
      load_source(tile);
      subtract_cache(tile, blocks < kSuperblock);
      tile.store();
    });
    __syncthreads();
  }

  __device__ void focus(BlockSquare window) {
    const int x = window.column - superblock_.column;
    const int y = window.row - superblock_.row;
    const int tiles_per_block = job_.grid.across.separation / kQuad;
    const int side = job_.grid.across.span(window.blocks) / kQuad;
    focus_ = {x + 1, y + 1, window.blocks,       x * tiles_per_block, y * tiles_per_block,
              side,  1,     (1 << 16) / side + 1};
  }

  __device__ void add(const Motion& motion, int sign) const {
    for_each_tile([&](ErrorTile& tile) {
      const Sampler sampler(job_, motion, superblock_);
      const Tile prediction = TilePredictor(job_, tile.x, tile.y).predict(sampler);
      tile.load();
      tile.add(prediction, tile.weights(focus_.column, focus_.row, focus_.blocks), sign);
      tile.store();
    });
  }

  __device__ UnitMotion search(DecisionPass pass, Unit unit) const {
    Focus measured = focus_;
    measured.row_step = UnitSearch::row_step(job_, pass, unit.window.blocks);
    using MaybeLeader = std::optional<Leader>;
    MaybeLeader leader =
        warp_ == kWarps - 1 ? MaybeLeader(Leader(job_, pass, superblock_, unit)) : MaybeLeader();
    for (int count = 0;;) {
      if (leader) leader->post_round(count);
      __syncthreads();
      count = workspace().count;
      if (count == 0) return workspace().found;
      measure(measured, count);
      __syncthreads();
    }
  }

  __device__ uint32_t error() const {
    uint32_t total = 0;
    for_each_tile([&](ErrorTile& tile) {
      tile.load();
      total += tile.error({}, {});
    });
    return block_scan(total).total;
  }

 private:
  // The leader comes last, so that it starts on a small unit while others add a prediction.
  template <class Work>
  __device__ void for_each_tile(Work work) const {
#pragma unroll 1
    for (int number = warp_ * kWarp + lane_index(); number < focus_.tiles(); number += kThreads) {
      ErrorTile tile(focus_, number);
      work(tile);
    }
  }

  // Each warp takes an equal run of all pairs of a candidate and kWarp tiles.
  __device__ void measure(const Focus& focus, int count) const {
    const unsigned pairs = divide_up(focus.tiles(), kWarp) * count;
    const auto begin = static_cast<int>(pairs * warp_ / kWarps);
    const auto end = static_cast<int>(pairs * (warp_ + 1) / kWarps);
    uint32_t total = 0;  // A lane sums up the candidate of its own number.
    int number = lane_index();
#pragma unroll 1
    for (int first = 0; first < end; first += count, number += kWarp) {
      if (first + count <= begin) continue;
      ErrorTile tile(focus, min(number, focus.tiles() - 1));
      TilePredictor predictor(job_, tile.x, tile.y);
      tile.load();
      const Tile weights = tile.weights(focus.column, focus.row, focus.blocks);
#pragma unroll 1
      for (int i = max(begin - first, 0); i < min(end - first, count); ++i) {
        const uint32_t error = tile.error(predictor.predict(workspace().samplers[i]), weights);
        const uint32_t sum = warp_sum(number < focus.tiles() ? error : 0);
        total += lane_index() == i ? sum : 0;
      }
    }
    if (total > 0) atomicAdd(&workspace().totals[lane_index()], total * focus.row_step);
  }

  __device__ void sum_weights() const {
    const auto along = [&](const BlockAxis& axis, int first, int blocks, int i) {
      const int from = max(first - 1, 0);
      const int count = min(first - 1 + blocks, axis.blocks) - from;
      return count > 0 ? axis.weight(from, count, i + (first - from) * axis.separation) : 0;
    };
    constexpr int kRow = kQuad * kMaxTiles;
    const auto bytes_of = [](int direction) {
      return reinterpret_cast<uint8_t*>(workspace().weights[direction]);
    };
#pragma unroll 1
    for (int i = thread_index(); i < (kCacheSide + 1) * kRow; i += kThreads) {
      bytes_of(0)[i] = along(job_.grid.across, superblock_.column, i / kRow, i % kRow);
      bytes_of(1)[i] = along(job_.grid.down, superblock_.row, i / kRow, i % kRow);
    }
  }

  __device__ void load_source(ErrorTile& tile) const {
    const PlaneView<uint8_t> source = job_.source[0];
    const int left = job_.grid.across.start(superblock_.column) + kQuad * tile.x;
    const int top = job_.grid.down.start(superblock_.row) + kQuad * tile.y;
#pragma unroll
    for (int k = 0; k < kQuad * kQuad; ++k) {
      const int x = left + k % kQuad, y = top + k / kQuad;
      const bool is_inside = x >= 0 && y >= 0 && x < source.size.width && y < source.size.height;
      tile.errors[k / kQuad][k % kQuad] = is_inside ? -64 * __ldg(source.row(y) + x) : 0;
    }
  }

  // Up to four blocks overlap a tile.
  __device__ void subtract_cache(ErrorTile& tile, bool with_superblock) const {
    const int separation = job_.grid.across.separation;
    const int left = kQuad * tile.x / separation, top = kQuad * tile.y / separation;
    TilePredictor predictor(job_, tile.x, tile.y);
#pragma unroll 1
    for (int i = 0; i < 4; ++i) {
      const int column = left + i % 2, row = top + i / 2;
      if (!with_superblock && min(column, row) > 0 && max(column, row) <= kSuperblock) continue;
      const Tile weights = tile.weights(column, row, 1);
      if ((weights.at[0] | weights.at[1] | weights.at[2] | weights.at[3]) == 0) continue;
      tile.add(predictor.predict(workspace().samplers[row * kCacheSide + column]), weights, -1);
    }
  }

  const DecisionJob& job_;
  // The same warp of every block would share one scheduler, so the roles go round.
  int warp_ = (threadIdx.x / kWarp + blockIdx.x + blockIdx.y) % kWarps;
  BlockSquare superblock_{};
  Focus focus_{};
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
  seed_block(job, Single::left(), Single::top());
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
