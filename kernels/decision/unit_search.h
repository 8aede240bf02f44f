// The motion search of one prediction unit: a superblock, a quarter of one, or a block. It is a
// rate-distortion optimisation (RDO) over predicted vectors, and then a diamond search.
#pragma once

#include "kernels/decision/decision.h"
#include "kernels/prediction/fetch.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

// A superblock's blocks, and a ring of neighbours.
inline constexpr int kCacheSide = kSuperblock + 2;
inline constexpr int kMaxWindow = kCacheSide * kMaxSearchedSeparation + kMaxSearchedOverlap;

// The motion of those blocks.
struct MotionCache {
  Motion now[kCacheSide][kCacheSide];
  Motion best[kSuperblock][kSuperblock];
  Motion before[kSuperblock][kSuperblock];  // From the pass before.
};

// Values of Motion::references.
inline constexpr int kIntra = 0;
inline constexpr int kBothReferences = 3;

// A square of blocks.
struct BlockSquare {
  int column, row, blocks;
};

// A motion, and what its bits cost.
struct Candidate {
  static constexpr int kIndexBits = 4;
  static constexpr int kCostUnit = 16;  // It leaves the key room for the index.

  // Orders by cost, and then by place among those that are tried together.
  constexpr uint32_t key(uint32_t error, int index) const {
    return (error + rate) / kCostUnit << kIndexBits | index;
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
  return motion.references == kIntra ? motion.dc[0] + 128 : uint64_t{part(0)} << 32 | part(1);
}

// The vectors and references of one of two. Of `?:`, hipcc would make a choice of addresses, and so
// keep both in scratch memory.
constexpr Motion either(bool is_first, const Motion& first, const Motion& second) {
  const auto mix = [mask = is_first ? -1 : 0](int a, int b) {
    return static_cast<int16_t>((a & mask) | (b & ~mask));
  };
  const auto vector = [&](Vector a, Vector b) { return Vector{mix(a.x, b.x), mix(a.y, b.y)}; };
  return {.vectors = {vector(first.vectors[0], second.vectors[0]),
                      vector(first.vectors[1], second.vectors[1])},
          .references = static_cast<uint8_t>(mix(first.references, second.references))};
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
  return {.vectors = {vector(job.seeds[0]), vector(job.seeds[1])}, .references = kBothReferences};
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
      : min_(INT16_MIN), max_(INT16_MAX), whole_(1 << (precision + chroma.subsampling)) {
    if (precision == 0) whole_ = 1;
    narrow(luma, first, count, precision);
    narrow(chroma, first, count, precision);
  }

  constexpr int16_t nearest(int part) const {
    part = std::min(std::max(part, -kLongest), int{kLongest});
    return static_cast<int16_t>(part >= min_ && part <= max_ ? part
                                                             : (part + whole_ / 2) & -whole_);
  }

 private:
  static constexpr int kLongest = 2048;

  constexpr void narrow(const BlockAxis& axis, int first, int count, int precision) {
    const int begin = std::max(axis.start(first), 0);
    const int end = std::min(axis.start(first) + axis.span(count), axis.samples);
    if (begin >= end) return;
    min_ = std::max(min_, -(begin << (precision + axis.subsampling)));
    max_ = std::min(max_, (axis.samples - end) << (precision + axis.subsampling));
  }

  int min_, max_, whole_;
};

// Finds the motion of one prediction unit, whose own prediction is not among the errors.
template <class Meter>
class UnitSearch {
 public:
  // (x, y) is its first block in the motion cache.
  WB_SHARED UnitSearch(const DecisionJob& job, Meter& meter, BlockSquare window, int x, int y)
      : job_(job),
        meter_(meter),
        window_(window),
        own_(&meter.cache().now[y][x]),
        before_(&meter.cache().before[y - 1 + window.blocks / 2][x - 1 + window.blocks / 2]),
        across_(job.grid.across, job.grid.for_plane(job.chroma, 1).across, window.column,
                window.blocks, job.precision),
        down_(job.grid.down, job.grid.for_plane(job.chroma, 1).down, window.row, window.blocks,
              job.precision) {
    const Neighbours neighbours(own_, kCacheSide, window.column, window.row);
    expected_ = {.vectors = {neighbours.vector(0), neighbours.vector(1)},
                 .dc = {static_cast<int16_t>(neighbours.dc(0))},
                 .references = static_cast<uint8_t>(neighbours.references())};
  }

  WB_SHARED Motion run(DecisionPass pass) {
    const Motion seed = seed_of(job_, window_);
    try_all(kPredictors, [&](int i) { return predictor(i, seed); });
    try_other_references(kReferenceChanges, seed);
    for (int step = first_step(); step > 0; step /= 2) diamond_search(step, pass);
    try_other_references(kChangesWithoutSeed, seed);
    try_intra();
    return best_;
  }

  // In quarters of a bit, as the adaptive coder tends to spend them.
  WB_SHARED int bits(const Motion& motion) const {
    int total = __builtin_popcount(motion.references ^ expected_.references) * kModeBits;
    if (motion.references == kIntra) {
      return total + difference_bits(motion.dc[0] - expected_.dc[0]) +
             2 * difference_bits(kUsualChromaDifference);
    }
    for (int reference = 0; reference < 2; ++reference) {
      if (!motion.uses(reference)) continue;
      total += difference_bits(motion.vector(reference).x - expected_.vector(reference).x) +
               difference_bits(motion.vector(reference).y - expected_.vector(reference).y);
    }
    return total;
  }

 private:
  static constexpr int kIndexBits = Candidate::kIndexBits;
  static constexpr uint32_t kNoCost = UINT32_MAX >> kIndexBits;
  static constexpr int kModeBits = 6;
  static constexpr int kUsualChromaDifference = 2;

  enum Predictor { kOwn, kLeft, kAbove, kRight, kBelow, kExpected, kLastPass, kSeed, kPredictors };
  // Each stands for a pair of candidates.
  enum ReferenceChange { kOtherReferences, kExpectedVector, kSeedAlone, kSeedInBoth };
  static constexpr int kReferenceChanges = 2 * (kSeedInBoth + 1);
  static constexpr int kChangesWithoutSeed = 2 * kSeedAlone;
  // Each stands for a diamond: right, left, down and up.
  enum Move { kFirstVector, kSecondVector, kBothApart, kBothTogether };
  static constexpr int kDiamond = 4;

  WB_SHARED static int difference_bits(int difference) {
    constexpr int kZeroBits = 2, kSignBits = 3, kBitsPerDoubling = 6;
    if (difference == 0) return kZeroBits;
    const int magnitude = difference < 0 ? -difference : difference;
    return kSignBits + kBitsPerDoubling * (31 - __builtin_clz(magnitude + 1));
  }

  // A whole sample, or half of one for a single block, which starts from its larger unit's result.
  WB_SHARED int first_step() const {
    const int whole_sample = 1 << job_.precision;
    return window_.blocks > 1 ? whole_sample : (whole_sample + 1) / 2;
  }

  WB_SHARED void try_other_references(int count, const Motion& seed) {
    if (job_.reference_count == 2) try_all(count, [&](int i) { return reference_change(i, seed); });
  }

  WB_SHARED void diamond_search(int step, DecisionPass pass) {
    for (int i = 0; i < pass.max_steps && best_.references != kIntra; ++i) {
      const Move last = best_.references != kBothReferences ? kFirstVector
                        : pass.is_thorough                  ? kBothTogether
                                                            : kSecondVector;
      if (!try_all(kDiamond * (last + 1), [&](int point) { return moved(point, step); })) return;
    }
  }

  WB_SHARED Motion made_safe(Motion motion) const {
    for (Vector& vector : motion.vectors)
      vector = {across_.nearest(vector.x), down_.nearest(vector.y)};
    return motion;
  }

  // Says whether one was better than the best so far.
  template <class MotionAt>
  WB_SHARED bool try_all(int count, MotionAt candidate) {
    const uint32_t key = meter_.least(count, [&](int i) {
      const Motion motion = made_safe(candidate(i));
      const uint32_t rate = job_.lambda * bits(motion) / 2;
      return Candidate{motion, rate, rate / Candidate::kCostUnit < cost_};
    });
    if (key >> kIndexBits >= cost_) return false;
    cost_ = key >> kIndexBits;
    best_ = made_safe(candidate(static_cast<int>(key % (1 << kIndexBits))));
    return true;
  }

  WB_SHARED Motion predictor(int which, const Motion& seed) const {
    const int neighbour = which == kLeft    ? -1
                          : which == kAbove ? -kCacheSide
                          : which == kRight ? window_.blocks
                          : which == kBelow ? window_.blocks * kCacheSide
                                            : 0;
    Motion motion = which == kLastPass ? *before_ : own_[neighbour];
    motion = either(which == kExpected, expected_, either(which == kSeed, seed, motion));
    if (motion.references == kIntra) motion = {.references = seed.references};
    return motion;
  }

  WB_SHARED Motion reference_change(int i, const Motion& seed) const {
    const int change = i / 2;
    const int reference = i % 2;
    if (change == kOtherReferences)
      return best_.with_references((best_.references + reference) % kBothReferences + 1);
    if (change == kExpectedVector)
      return best_.with_vector(reference, expected_.vector(reference))
          .with_references(best_.references | 1 << reference);
    if (change == kSeedAlone)
      return best_.with_vector(0, seed.vector(0))
          .with_vector(1, seed.vector(1))
          .with_references(1 << reference);
    return best_.with_vector(reference, seed.vector(reference)).with_references(kBothReferences);
  }

  WB_SHARED Motion moved(int point, int step) const {
    const auto shifted = [&](const Motion& motion, int reference, int by) {
      const Vector from = motion.vector(reference);
      const int signed_by = point % 2 == 0 ? by : -by;
      const bool is_across = point % kDiamond < 2;
      return motion.with_vector(
          reference, is_across ? Vector{static_cast<int16_t>(from.x + signed_by), from.y}
                               : Vector{from.x, static_cast<int16_t>(from.y + signed_by)});
    };
    const int move = point / kDiamond;
    if (move >= kBothTogether) return shifted(shifted(best_, 0, step), 1, step);
    if (move >= kBothApart) return shifted(shifted(best_, 0, step), 1, -step);
    return shifted(best_, best_.references == kBothReferences ? move : best_.references - 1, step);
  }

  // An intra block is flat, so it is tried only where motion has left much error.
  WB_SHARED void try_intra() {
    const int side = job_.grid.across.span(window_.blocks);
    if (cost_ < static_cast<uint32_t>(side * side)) return;
    Motion flat = best_.with_references(kIntra);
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
  const Motion* own_;
  const Motion* before_;
  SafeRange across_, down_;
  Motion expected_;
  Motion best_;
  uint32_t cost_ = kNoCost;
};

}  // namespace wavebrook
