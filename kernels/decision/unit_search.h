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
  Motion flats[kSuperblock][kSuperblock];
};

inline constexpr int kMaxCandidates = 16;  // So many may be tried together.

// A motion, and the sum of its error and its rate.
struct Choice {
  static constexpr int kCostUnit = kMaxCandidates;  // It leaves a GPU room for a candidate's place.
  static constexpr uint32_t kNoCost = UINT32_MAX / kCostUnit;

  Motion motion;
  uint32_t cost = kNoCost;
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

// Candidates often repeat, so a meter keeps their fingerprints in a table of this many slots.
inline constexpr int kTriedSlots = 64;

// This is Fibonacci hashing.
constexpr int slot_of(uint64_t print) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<int>(print * kGoldenRatio / (UINT64_MAX / kTriedSlots + 1));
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

// Samples outside the picture repeat its edge.
constexpr Motion flat_of(const DecisionJob& job, int column, int row) {
  const auto mean_of = [&](int component) {
    const BlockGrid grid = job.grid.for_plane(job.chroma, component);
    const Size count{grid.across.separation, grid.down.separation};
    int sum = 0;
    for (int j = 0; j < count.height; ++j) {
      const int y = std::min(row * grid.down.separation + j, grid.down.samples - 1);
      const uint8_t* samples = job.source[component].row(std::max(y, 0));
      for (int i = 0; i < count.width; ++i) {
        const int x = std::min(column * grid.across.separation + i, grid.across.samples - 1);
        sum += samples[std::max(x, 0)];
      }
    }
    const int samples = count.width * count.height;
    return static_cast<int16_t>((sum + samples / 2) / samples - 128);
  };
  return {.dc = {mean_of(0), mean_of(1), mean_of(2)}};
}

constexpr void seed_block(const DecisionJob& job, int column, int row) {
  job.blocks.row(row)[column] = seed_of(job, {column, row, 1});
  job.flats.row(row)[column] = flat_of(job, column, row);
}

// A prediction unit, and its first block in the motion cache.
struct Unit {
  BlockSquare window;
  int x, y;
};

struct UnitMotion {
  Motion motion;
  int bits;
};

// Finds the motion of one prediction unit, whose own prediction is not among the errors. It goes in
// rounds: a meter measures the candidates of one, and take() gets the first of those with the least
// cost. As there is only this one loop, a GPU needs only one copy of the code that measures.
class UnitSearch {
 public:
  constexpr UnitSearch(const DecisionJob& job, DecisionPass pass, const MotionCache& cache,
                       Unit unit)
      : job_(job),
        pass_(pass),
        cache_(cache),
        unit_(unit),
        seed_(seed_of(job, unit.window)),
        rate_(job, unit.window, &cache.now[unit.y][unit.x], pass.refines()) {}

  constexpr bool is_over() const { return stage_ == kOver; }
  constexpr UnitMotion result() const { return {best_, rate_.bits(best_)}; }
  constexpr const MotionRate& rate() const { return rate_; }

  // The last round may have no candidates.
  constexpr int candidates() const {
    if (stage_ == kPredictors) return pass_.refines() ? kLastPass : kAllPredictors;
    if (stage_ == kReferences) return kReferenceChanges;
    if (stage_ == kClosing) return closing_changes() + intra_candidates();
    if (best_.references != kBothReferences) return kDiamond;
    return kDiamond * ((pass_.is_thorough ? kBothTogether : kSecondVector) + 1);
  }
  constexpr Motion candidate(int i) const {
    if (stage_ == kPredictors) return rate_.made_safe(predictor(i));
    if (stage_ == kDiamonds) return rate_.made_safe(moved(i));
    if (stage_ == kClosing && i >= closing_changes()) return flat(i > closing_changes());
    return rate_.made_safe(reference_change(i));
  }
  // Says whether a candidate's rate leaves it any chance.
  constexpr bool admits(uint32_t price) const { return price / Choice::kCostUnit < cost_; }

  // A large unit shows enough in every other row of tiles, as long as a refining pass follows. Only
  // one in so many rows is measured, and counts for them all.
  static constexpr int row_step(const DecisionJob& job, DecisionPass pass, int blocks) {
    constexpr int kMinSpan = 32;
    const bool is_large = job.grid.across.span(blocks) >= kMinSpan;
    return is_large && !pass.refines() && !pass.is_thorough ? 2 : 1;
  }

  constexpr void take(const Choice& choice) {
    const bool is_better = choice.cost < cost_;
    if (is_better) {
      cost_ = choice.cost;
      best_ = choice.motion;
    }
    if (stage_ == kClosing) {
      stage_ = kOver;
    } else if (stage_ == kPredictors && tries_references()) {
      stage_ = kReferences;
    } else if (stage_ != kDiamonds) {
      start_diamonds(first_step());
    } else if (!is_better || ++steps_taken_ == pass_.max_steps) {
      start_diamonds(step_ / 2);
    }
  }

 private:
  enum Stage { kPredictors, kReferences, kDiamonds, kClosing, kOver };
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
    kAllPredictors
  };
  // Each stands for a pair of candidates.
  enum ReferenceChange { kOtherReferences, kExpectedVector, kSeedAlone, kSeedInBoth, kMirrored };
  static constexpr int kReferenceChanges = 2 * (kMirrored + 1);
  static constexpr int kChangesWithoutSeed = 2 * kSeedAlone;
  // Each stands for a diamond: right, left, down and up.
  enum Move { kFirstVector, kSecondVector, kBothApart, kBothTogether };
  static constexpr int kDiamond = 4;

  constexpr int blocks() const { return unit_.window.blocks; }

  constexpr bool is_brief() const {
    const bool was_searched =
        pass_.refines() || (pass_.kind == DecisionPass::kAgain && blocks() == kSuperblock);
    return was_searched && !pass_.is_thorough;
  }

  // A moved vector's bits would cost about as much as all the error that is left.
  constexpr bool is_good_enough() const {
    constexpr int kLambdas = 10;
    return cost_ < static_cast<uint32_t>(job_.lambda * kLambdas);
  }

  // After the first pass a unit starts near its motion, and so needs a shorter step.
  constexpr int first_step() const {
    if (is_brief()) return 1;
    const int whole_sample = 1 << job_.precision;
    if (pass_.kind == DecisionPass::kFirst) return (pass_.is_thorough ? 4 : 2) * whole_sample;
    return blocks() > 1 ? whole_sample : (whole_sample + 1) / 2;
  }

  constexpr bool tries_references() const {
    return job_.reference_count == 2 && !pass_.refines() && !is_brief();
  }

  constexpr void start_diamonds(int step) {
    stage_ = step > 0 && !is_good_enough() ? kDiamonds : kClosing;
    step_ = step;
    steps_taken_ = 0;
  }

  constexpr int closing_changes() const {
    const bool has_any = job_.reference_count == 2 && (blocks() > 1 || pass_.refines());
    return has_any ? kChangesWithoutSeed : 0;
  }

  // An intra block is flat, so it is tried only where motion has left much error. Its luma is the
  // mean, or else what the stream predicts, which takes fewer bits.
  constexpr int intra_candidates() const {
    const int side = job_.grid.across.span(blocks());
    return cost_ < static_cast<uint32_t>(side * side) ? 0 : 2;
  }

  constexpr Motion predictor(int which) const {
    const int neighbour = which == kLeft         ? -1
                          : which == kAbove      ? -kCacheSide
                          : which == kRight      ? blocks()
                          : which == kBelow      ? blocks() * kCacheSide
                          : which == kAboveRight ? blocks() - kCacheSide
                                                 : 0;
    const Motion* own = &cache_.now[unit_.y][unit_.x];
    const int middle = blocks() / 2 - 1;
    const Motion* before = &cache_.before[unit_.y + middle][unit_.x + middle];
    Motion motion = *(which == kLastPass ? before : own + neighbour);
    motion = either(which == kExpected, rate_.expected(), either(which == kSeed, seed_, motion));
    if (motion.references == kIntra || which == kStill) motion = {.references = seed_.references};
    return motion;
  }

  constexpr Motion reference_change(int i) const {
    const int change = i / 2;
    const int reference = i % 2;
    if (change == kOtherReferences)
      return best_.with_references((best_.references + reference) % kBothReferences + 1);
    if (change == kExpectedVector)
      return best_.with_vector(reference, rate_.expected().vector(reference))
          .with_references(best_.references | 1 << reference);
    if (change == kSeedAlone)
      return best_.with_vector(0, seed_.vector(0))
          .with_vector(1, seed_.vector(1))
          .with_references(1 << reference);
    const Vector other = best_.vector(1 - reference);
    const Vector mirrored{static_cast<int16_t>(-other.x), static_cast<int16_t>(-other.y)};
    return either(change == kMirrored, best_.with_vector(reference, mirrored),
                  best_.with_vector(reference, seed_.vector(reference)))
        .with_references(kBothReferences);
  }

  constexpr Motion moved(int point) const {
    const auto shifted = [&](const Motion& motion, int reference, int by) {
      const Vector from = motion.vector(reference);
      const int signed_by = point % 2 == 0 ? by : -by;
      const bool is_across = point % kDiamond < 2;
      return motion.with_vector(
          reference, is_across ? Vector{static_cast<int16_t>(from.x + signed_by), from.y}
                               : Vector{from.x, static_cast<int16_t>(from.y + signed_by)});
    };
    const int move = point / kDiamond;
    if (move >= kBothTogether) return shifted(shifted(best_, 0, step_), 1, step_);
    if (move >= kBothApart) return shifted(shifted(best_, 0, step_), 1, -step_);
    return shifted(best_, best_.references == kBothReferences ? move : best_.references - 1, step_);
  }

  constexpr Motion flat(bool takes_expected_luma) const {
    int sums[kComponents] = {};
    for (int y = unit_.y - 1; y < unit_.y - 1 + blocks(); ++y) {
      for (int x = unit_.x - 1; x < unit_.x - 1 + blocks(); ++x) {
        for (int c = 0; c < kComponents; ++c) sums[c] += cache_.flats[y][x].dc[c];
      }
    }
    // A unit has 1, 4 or 16 blocks.
    const int shift = blocks() / 2 * 2;
    Motion motion = best_.with_references(kIntra);
    for (int c = 0; c < kComponents; ++c)
      motion.dc[c] = static_cast<int16_t>((sums[c] + (1 << shift) / 2) >> shift);
    if (takes_expected_luma) motion.dc[0] = rate_.expected().dc[0];
    return motion;
  }

  const DecisionJob& job_;
  DecisionPass pass_;
  const MotionCache& cache_;
  Unit unit_;
  Motion seed_;
  MotionRate rate_;
  Motion best_;
  uint32_t cost_ = Choice::kNoCost;
  Stage stage_ = kPredictors;
  int step_ = 0, steps_taken_ = 0;
};

}  // namespace wavebrook
