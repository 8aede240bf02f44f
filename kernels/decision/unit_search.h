// The motion search of one prediction unit: a superblock, a quarter of one, or a block. It is a
// rate-distortion optimisation (RDO) over predicted vectors, and then a diamond search.
#pragma once

#include "kernels/decision/motion_rate.h"
#include "kernels/prediction/fetch.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

inline constexpr int kMaxWindow = kCacheSide * kMaxSearchedSeparation + kMaxSearchedOverlap;

// The motion of a superblock, and of the ring of blocks around it.
struct MotionCache {
  Motion now[kCacheSide][kCacheSide];
  Motion best[kSuperblock][kSuperblock];
  Motion before[kSuperblock][kSuperblock];  // From the pass before.
};

inline constexpr int kMaxCandidates = 16;  // So many may be tried together.

// A motion, and the sum of its error and its rate.
struct Choice {
  static constexpr int kCostUnit = kMaxCandidates;  // It leaves a GPU room for a candidate's place.
  static constexpr uint32_t kNoCost = UINT32_MAX / kCostUnit;

  Motion motion;
  uint32_t cost = kNoCost;
};

// These say how the candidates of a unit are judged.
struct Terms {
  // Says whether a candidate's rate leaves it any chance.
  constexpr bool admits(uint32_t price) const { return price / Choice::kCostUnit < cost_so_far; }

  const MotionRate& rate;
  uint32_t cost_so_far;
  int row_step;  // Only one in so many rows of tiles is measured, and counts for them all.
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

// Finds the motion of one prediction unit, whose own prediction is not among the errors.
template <class Meter>
class UnitSearch {
 public:
  // (x, y) is its first block in the motion cache.
  WB_SHARED UnitSearch(const DecisionJob& job, DecisionPass pass, Meter& meter, BlockSquare window,
                       int x, int y)
      : job_(job),
        pass_(pass),
        meter_(meter),
        window_(window),
        own_(&meter.cache().now[y][x]),
        before_(&meter.cache().before[y - 1 + window.blocks / 2][x - 1 + window.blocks / 2]),
        rate_(job, window, own_, pass.refines()) {}

  WB_SHARED Motion run() {
    const Motion seed = seed_of(job_, window_);
    try_all(pass_.refines() ? kLastPass : kPredictors, [&](int i) { return predictor(i, seed); });
    if (!pass_.refines() && !is_brief()) try_other_references(kReferenceChanges, seed);
    for (int step = first_step(); step > 0 && !is_good_enough(); step /= 2) diamond_search(step);
    if (window_.blocks > 1 || pass_.refines()) try_other_references(kChangesWithoutSeed, seed);
    try_intra();
    return best_;
  }

  WB_SHARED int bits() const { return rate_.bits(best_); }

 private:
  enum Predictor {
    kOwn,
    kLeft,
    kAbove,
    kRight,
    kBelow,
    kExpected,
    kLastPass,
    kSeed,
    kStill,
    kAboveRight,
    kPredictors
  };
  // Each stands for a pair of candidates.
  enum ReferenceChange { kOtherReferences, kExpectedVector, kSeedAlone, kSeedInBoth, kMirrored };
  static constexpr int kReferenceChanges = 2 * (kMirrored + 1);
  static constexpr int kChangesWithoutSeed = 2 * kSeedAlone;
  // Each stands for a diamond: right, left, down and up.
  enum Move { kFirstVector, kSecondVector, kBothApart, kBothTogether };
  static constexpr int kDiamond = 4;

  WB_SHARED bool is_brief() const {
    const bool was_searched =
        pass_.refines() || (pass_.kind == DecisionPass::kAgain && window_.blocks == kSuperblock);
    return was_searched && !pass_.is_thorough;
  }

  // A moved vector's bits would cost about as much as all the error that is left.
  WB_SHARED bool is_good_enough() const {
    constexpr int kLambdas = 10;
    return cost_ < static_cast<uint32_t>(job_.lambda * kLambdas);
  }

  // A large unit shows enough in every other row of tiles, as long as a refining pass follows.
  WB_SHARED int row_step() const {
    constexpr int kMinSpan = 32;
    const bool is_large = job_.grid.across.span(window_.blocks) >= kMinSpan;
    return is_large && !pass_.refines() && !pass_.is_thorough ? 2 : 1;
  }

  // After the first pass a unit starts near its motion, and so needs a shorter step.
  WB_SHARED int first_step() const {
    if (is_brief()) return 1;
    const int whole_sample = 1 << job_.precision;
    if (pass_.kind == DecisionPass::kFirst) return (pass_.is_thorough ? 4 : 2) * whole_sample;
    return window_.blocks > 1 ? whole_sample : (whole_sample + 1) / 2;
  }

  WB_SHARED void try_other_references(int count, const Motion& seed) {
    if (job_.reference_count == 2) try_all(count, [&](int i) { return reference_change(i, seed); });
  }

  WB_SHARED void diamond_search(int step) {
    for (int i = 0; i < pass_.max_steps && best_.references != kIntra; ++i) {
      const Move last = best_.references != kBothReferences ? kFirstVector
                        : pass_.is_thorough                 ? kBothTogether
                                                            : kSecondVector;
      if (!try_all(kDiamond * (last + 1), [&](int point) { return moved(point, step); })) return;
    }
  }

  // Says whether one was better than the best so far.
  template <class MotionAt>
  WB_SHARED bool try_all(int count, MotionAt motion_at) {
    const Choice choice = meter_.least(count, motion_at, {rate_, cost_, row_step()});
    if (choice.cost >= cost_) return false;
    cost_ = choice.cost;
    best_ = choice.motion;
    return true;
  }

  WB_SHARED Motion predictor(int which, const Motion& seed) const {
    const int neighbour = which == kLeft         ? -1
                          : which == kAbove      ? -kCacheSide
                          : which == kRight      ? window_.blocks
                          : which == kBelow      ? window_.blocks * kCacheSide
                          : which == kAboveRight ? window_.blocks - kCacheSide
                                                 : 0;
    Motion motion = which == kLastPass ? *before_ : own_[neighbour];
    motion = either(which == kExpected, rate_.expected(), either(which == kSeed, seed, motion));
    if (motion.references == kIntra || which == kStill) motion = {.references = seed.references};
    return motion;
  }

  WB_SHARED Motion reference_change(int i, const Motion& seed) const {
    const int change = i / 2;
    const int reference = i % 2;
    if (change == kOtherReferences)
      return best_.with_references((best_.references + reference) % kBothReferences + 1);
    if (change == kExpectedVector)
      return best_.with_vector(reference, rate_.expected().vector(reference))
          .with_references(best_.references | 1 << reference);
    if (change == kSeedAlone)
      return best_.with_vector(0, seed.vector(0))
          .with_vector(1, seed.vector(1))
          .with_references(1 << reference);
    const Vector other = best_.vector(1 - reference);
    const Vector mirrored{static_cast<int16_t>(-other.x), static_cast<int16_t>(-other.y)};
    return either(change == kMirrored, best_.with_vector(reference, mirrored),
                  best_.with_vector(reference, seed.vector(reference)))
        .with_references(kBothReferences);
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
  DecisionPass pass_;
  Meter& meter_;
  BlockSquare window_;
  const Motion* own_;
  const Motion* before_;
  MotionRate rate_;
  Motion best_;
  uint32_t cost_ = Choice::kNoCost;
};

}  // namespace wavebrook
