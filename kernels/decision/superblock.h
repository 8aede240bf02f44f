// The search within one superblock. It defines the result, so all backends share it, and each
// brings a meter that does the work on samples:
//
//   cells()               Cells that the threads of a GPU's block share.
//   for_each(n, work)     Runs work(0) to work(n - 1), in any order.
//   start(window)         Errors become 64 times the source, in a window of kCells a side.
//   focus(window)         The window of the next three calls.
//   add(motion, sign)     Adds a weighted prediction to the errors.
//   error(motion)         The sum of absolute errors, were that prediction subtracted.
//   least(n, trial_of)    The least key of n trials. It may leave out motions that it has tried
//                         since focus(), because neither errors nor rates change between them.
//   sum(plane, area)      Of samples.
//
// Predictions here are a little rough: all fractions are rounded means of two.
#pragma once

#include "kernels/decision/decision.h"
#include "kernels/prediction/fetch.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

// A superblock's blocks, and a ring of neighbours.
inline constexpr int kCells = kSuperblock + 2;
inline constexpr int kMostWindow = kCells * kMostSearchedSeparation + kMostSearchedOverlap;

struct Cells {
  Motion now[kCells][kCells];
  Motion best[kSuperblock][kSuperblock];
  Motion before[kSuperblock][kSuperblock];  // From the pass before.
};

// A square of blocks.
struct BlockSquare {
  int column, row, blocks;
};

// A candidate, and what its bits cost.
struct Trial {
  static constexpr int kIndexBits = 4;

  // Orders by cost, and then by place among those that are tried together.
  constexpr uint32_t key(uint32_t error, int index) const {
    return (error + rate) / 16 << kIndexBits | index;
  }

  Motion motion;
  uint32_t rate;
  bool may_win;
};

// Equal for motions that predict luma alike. Flat ones take 0 to 255. No vector is long enough to
// undo the flipped bit, so the others lie far above.
constexpr uint64_t fingerprint(const Motion& motion) {
  const auto part = [&](int reference) -> uint32_t {
    const Vector vector = motion.vector(reference);
    if (!motion.uses(reference)) return 0;
    return static_cast<uint32_t>(static_cast<uint16_t>(vector.x)) << 16 |
           static_cast<uint16_t>(vector.y ^ 0x4000);
  };
  return motion.references == 0 ? motion.dc[0] + 128 : uint64_t{part(0)} << 32 | part(1);
}

constexpr Motion seed_at(const DecisionJob& job, int x, int y) {
  const auto vector = [&](PlaneView<BlockMatch> seeds) {
    const BlockMatch match = seeds.row(
        std::min(y / (2 * kSeedBlock),
                 seeds.size.height - 1))[std::min(x / (2 * kSeedBlock), seeds.size.width - 1)];
    return Vector{static_cast<int16_t>(match.dx * (2 << job.precision)),
                  static_cast<int16_t>(match.dy * (2 << job.precision))};
  };
  if (job.reference_count == 1) return {.vectors = {vector(job.seeds[0])}, .references = 1};
  return {.vectors = {vector(job.seeds[0]), vector(job.seeds[1])}, .references = 3};
}

constexpr Motion seed_of(const DecisionJob& job, BlockSquare window) {
  const int separation = job.grid.across.separation;
  return seed_at(job, (2 * window.column + window.blocks) * separation / 2,
                 (2 * window.row + window.blocks) * separation / 2);
}

// FFmpeg interpolates past the edge of a picture where the standard repeats it. The two agree if
// any part of a vector that reaches outside is whole, in chroma too.
class SafeRange {
 public:
  constexpr SafeRange(const BlockAxis& luma, const BlockAxis& chroma, int first, int count,
                      int precision)
      : least_(INT16_MIN), most_(INT16_MAX), whole_(1 << (precision + chroma.subsampling)) {
    if (precision == 0) whole_ = 1;
    narrow(luma, first, count, precision);
    narrow(chroma, first, count, precision);
  }

  constexpr int16_t nearest(int part) const {
    part = std::min(std::max(part, -kLongest), int{kLongest});
    return static_cast<int16_t>(part >= least_ && part <= most_ ? part
                                                                : (part + whole_ / 2) & -whole_);
  }

 private:
  static constexpr int kLongest = 2048;

  constexpr void narrow(const BlockAxis& axis, int first, int count, int precision) {
    const int begin = std::max(axis.start(first), 0);
    const int end = std::min(axis.start(first) + axis.span(count), axis.samples);
    if (begin >= end) return;
    least_ = std::max(least_, -(begin << (precision + axis.subsampling)));
    most_ = std::min(most_, (axis.samples - end) << (precision + axis.subsampling));
  }

  int least_, most_, whole_;
};

// Finds the motion of one prediction unit, whose own prediction is not among the errors.
template <class Meter>
class UnitSearch {
 public:
  // (x, y) is its first cell.
  WB_SHARED UnitSearch(const DecisionJob& job, Meter& meter, BlockSquare window, int x, int y)
      : job_(job),
        meter_(meter),
        window_(window),
        cell_(&meter.cells().now[y][x]),
        before_(&meter.cells().before[y - 1 + window.blocks / 2][x - 1 + window.blocks / 2]),
        across_(job.grid.across, job.grid.for_plane(job.chroma, 1).across, window.column,
                window.blocks, job.precision),
        down_(job.grid.down, job.grid.for_plane(job.chroma, 1).down, window.row, window.blocks,
              job.precision) {
    const Neighbours neighbours(cell_, kCells, window.column, window.row);
    expected_ = {.vectors = {neighbours.vector(0), neighbours.vector(1)},
                 .dc = {static_cast<int16_t>(neighbours.dc(0))},
                 .references = static_cast<uint8_t>(neighbours.references())};
  }

  WB_SHARED Motion run(DecisionPass pass) {
    const Motion seed = seed_of(job_, window_);
    try_all(8, [&](int i) { return neighbourly(i, seed); });
    if (job_.reference_count == 2) try_all(8, [&](int i) { return other_mode(i, seed); });
    for (int step = window_.blocks > 1 ? 1 << job_.precision
                                       : (1 << job_.precision) / 2 + (job_.precision == 0);
         step > 0; step /= 2) {
      for (int i = 0; i < pass.most_steps && best_.references != 0; ++i) {
        if (!try_all(best_.references != 3 ? 4
                     : pass.is_thorough    ? 16
                                           : 8,
                     [&](int way) { return moved(way, step); }))
          break;
      }
    }
    if (job_.reference_count == 2) try_all(4, [&](int i) { return other_mode(i, seed); });
    try_flat();
    return best_;
  }

  // In quarters of a bit, as the adaptive coder tends to spend them.
  WB_SHARED int bits(const Motion& motion) const {
    int total = __builtin_popcount(motion.references ^ expected_.references) * kModeBits;
    if (motion.references == 0)
      return total + difference_bits(motion.dc[0] - expected_.dc[0]) + 2 * difference_bits(2);
    for (int reference = 0; reference < 2; ++reference) {
      if (!motion.uses(reference)) continue;
      total += difference_bits(motion.vector(reference).x - expected_.vector(reference).x) +
               difference_bits(motion.vector(reference).y - expected_.vector(reference).y);
    }
    return total;
  }

 private:
  static constexpr int kIndexBits = Trial::kIndexBits;
  static constexpr uint32_t kNoCost = UINT32_MAX >> kIndexBits;
  static constexpr int kModeBits = 6;

  WB_SHARED static int difference_bits(int difference) {
    return difference == 0
               ? 2
               : 3 + 6 * (31 - __builtin_clz((difference < 0 ? -difference : difference) + 1));
  }

  WB_SHARED Motion made_safe(Motion motion) const {
    for (Vector& vector : motion.vectors)
      vector = {across_.nearest(vector.x), down_.nearest(vector.y)};
    return motion;
  }

  // Says whether one was better than the best so far.
  template <class Candidate>
  WB_SHARED bool try_all(int count, Candidate candidate) {
    const uint32_t key = meter_.least(count, [&](int i) {
      const Motion motion = made_safe(candidate(i));
      const uint32_t rate = job_.lambda * bits(motion) / 2;
      return Trial{motion, rate, rate / 16 < cost_};
    });
    if (key >> kIndexBits >= cost_) return false;
    cost_ = key >> kIndexBits;
    best_ = made_safe(candidate(static_cast<int>(key % (1 << kIndexBits))));
    return true;
  }

  WB_SHARED Motion neighbourly(int i, const Motion& seed) const {
    const int blocks = window_.blocks;
    const int offsets = i == 1 ? -1 : i == 2 ? -kCells : i == 3 ? blocks : blocks * kCells;
    Motion motion = i == 0   ? *cell_
                    : i <= 4 ? cell_[offsets]
                    : i == 5 ? expected_
                    : i == 6 ? *before_
                             : seed;
    if (motion.references == 0) motion = {.references = seed.references};
    return motion;
  }

  WB_SHARED Motion other_mode(int i, const Motion& seed) const {
    if (i < 2) return best_.with_references((best_.references + i) % 3 + 1);
    if (i < 4)
      return best_.with_vector(i % 2, expected_.vector(i % 2))
          .with_references(best_.references | 1 << i % 2);
    return i < 6 ? seed.with_references(1 << i % 2)
                 : best_.with_vector(i % 2, seed.vector(i % 2)).with_references(3);
  }

  WB_SHARED Motion moved(int way, int step) const {
    const auto move = [&](const Motion& motion, int reference, int by) {
      const Vector from = motion.vector(reference);
      const int signed_by = way % 2 == 0 ? by : -by;
      return motion.with_vector(
          reference, way % 4 < 2 ? Vector{static_cast<int16_t>(from.x + signed_by), from.y}
                                 : Vector{from.x, static_cast<int16_t>(from.y + signed_by)});
    };
    if (way >= 12) return move(move(best_, 0, step), 1, step);
    if (way >= 8) return move(move(best_, 0, step), 1, -step);
    return move(best_, best_.references == 3 ? way / 4 : best_.references - 1, step);
  }

  WB_SHARED void try_flat() {
    const int side = job_.grid.across.span(window_.blocks);
    if (cost_ < static_cast<uint32_t>(side * side)) return;
    Motion flat = best_.with_references(0);
    flat.dc[0] = mean_of(0);
    if (!try_all(1, [&](int /*i*/) { return flat; })) return;
    best_.dc[1] = mean_of(1);
    best_.dc[2] = mean_of(2);
  }

  WB_SHARED int16_t mean_of(int component) const {
    const BlockGrid grid = job_.grid.for_plane(job_.chroma, component);
    const auto edge = [](const BlockAxis& axis, int block) {
      return std::min(block * axis.separation, axis.samples);
    };
    const Area area{edge(grid.across, window_.column), edge(grid.down, window_.row),
                    edge(grid.across, window_.column + window_.blocks),
                    edge(grid.down, window_.row + window_.blocks)};
    const int count = (area.right - area.left) * (area.bottom - area.top);
    return static_cast<int16_t>(
        count == 0 ? 0 : (meter_.sum(job_.source[component], area) + count / 2) / count - 128);
  }

  const DecisionJob& job_;
  Meter& meter_;
  BlockSquare window_;
  const Motion* cell_;
  const Motion* before_;
  SafeRange across_, down_;
  Motion expected_;
  Motion best_;
  uint32_t cost_ = kNoCost;
};

// Each split starts from the one before it.
template <class Meter>
class SuperblockSearch {
 public:
  // Takes the superblock's place within its class.
  WB_SHARED SuperblockSearch(const DecisionJob& job, Meter& meter, int parities, int x, int y)
      : job_(job),
        meter_(meter),
        cells_(meter.cells()),
        whole_{kSuperblock * (2 * x + parities % 2), kSuperblock * (2 * y + parities / 2),
               kSuperblock} {}

  WB_SHARED void run(DecisionPass pass) {
    load();
    subtract_neighbours();
    uint32_t least = UINT32_MAX;
    for (int split = 0; split <= pass.deepest_split; ++split) {
      const uint32_t cost = try_split(split, pass);
      if (cost < least) {
        least = cost;
        for_each_block([&](int x, int y) { cells_.best[y][x] = cells_.now[y + 1][x + 1]; });
      } else if (!pass.is_thorough) {
        break;
      }
      if (least < static_cast<uint32_t>(job_.lambda * kGoodEnough)) break;
    }
    for_each_block([&](int x, int y) {
      job_.blocks.row(whole_.row + y)[whole_.column + x] = cells_.best[y][x];
    });
  }

 private:
  static constexpr int kSplitBits = 8;
  // Times lambda: a cost that no further split would lower by more than its own bits.
  static constexpr int kGoodEnough = 600;

  template <class Work>
  WB_SHARED void for_each_block(Work work) const {
    meter_.for_each(kSuperblock * kSuperblock,
                    [&](int i) { work(i % kSuperblock, i / kSuperblock); });
  }

  WB_SHARED bool exists(int column, int row) const {
    return column >= 0 && row >= 0 && column < job_.blocks.size.width &&
           row < job_.blocks.size.height;
  }

  WB_SHARED void load() {
    meter_.for_each(kCells * kCells, [&](int i) {
      const int column = whole_.column - 1 + i % kCells;
      const int row = whole_.row - 1 + i / kCells;
      cells_.now[i / kCells][i % kCells] =
          exists(column, row) ? job_.blocks.row(row)[column] : Motion();
    });
    for_each_block([&](int x, int y) { cells_.before[y][x] = cells_.now[y + 1][x + 1]; });
    meter_.start({whole_.column - 1, whole_.row - 1, kCells});
  }

  WB_SHARED void subtract_neighbours() {
    for (int y = 0; y < kCells; ++y) {
      for (int x = 0; x < kCells; x += y == 0 || y == kCells - 1 ? 1 : kCells - 1) {
        const BlockSquare block{whole_.column - 1 + x, whole_.row - 1 + y, 1};
        if (!exists(block.column, block.row)) continue;
        meter_.focus(block);
        meter_.add(cells_.now[y][x], -1);
      }
    }
  }

  WB_SHARED uint32_t try_split(int split, DecisionPass pass) {
    const int blocks = kSuperblock >> split;
    int bits = split * kSplitBits;
    for (int unit = 0; unit < 1 << 2 * split; ++unit) {
      const int x = 1 + unit % (1 << split) * blocks;
      const int y = 1 + (unit >> split) * blocks;
      const BlockSquare window{whole_.column - 1 + x, whole_.row - 1 + y, blocks};
      meter_.focus(window);
      if (split > 0) meter_.add(cells_.now[y][x], 1);
      UnitSearch<Meter> search(job_, meter_, window, x, y);
      const Motion motion = search.run(pass);
      bits += search.bits(motion);
      meter_.add(motion, -1);
      meter_.for_each(blocks * blocks,
                      [&](int i) { cells_.now[y + i / blocks][x + i % blocks] = motion; });
    }
    meter_.focus(whole_);
    return meter_.error({.dc = {-128}}) + job_.lambda * bits / 2;
  }

  const DecisionJob& job_;
  Meter& meter_;
  Cells& cells_;
  BlockSquare whole_;
};

inline void seed_serially(Stream& /*stream*/, const DecisionJob& job) {
  for_each_position(job.blocks.size, [&](int x, int y) {
    job.blocks.row(y)[x] = seed_of(job, {x, y, 1});
  });
}

// What the meters of both host backends have in common.
template <class Meter>
class SerialMeter {
 public:
  Cells& cells() { return cells_; }

  template <class Work>
  static void for_each(int count, Work work) {
    for (int i = 0; i < count; ++i) work(i);
  }
  template <class TrialOf>
  uint32_t least(int count, TrialOf trial_of) {
    uint32_t key = UINT32_MAX;
    for (int i = 0; i < count; ++i) {
      const Trial trial = trial_of(i);
      if (trial.may_win && meter().is_new(trial.motion))
        key = std::min(key, trial.key(meter().error(trial.motion), i));
    }
    return key;
  }
  static int sum(PlaneView<uint8_t> plane, Area area) {
    int total = 0;
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left; x < area.right; ++x) total += plane.row(y)[x];
    }
    return total;
  }

 private:
  Meter& meter() { return static_cast<Meter&>(*this); }

  Cells cells_;
};

}  // namespace wavebrook
