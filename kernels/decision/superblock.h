// The search within one superblock. It defines the result, so all backends share it, and each
// brings a meter that does the work on samples:
//
//   cache()               A MotionCache that the threads of a GPU's block share.
//   for_each(n, work)     Runs work(0) to work(n - 1), in any order.
//   start(superblock, blocks)
//                         Errors become 64 times the source, less the weighted predictions of the
//                         cache. Its units have so many blocks a side, and a superblock that is a
//                         single unit is left out. Outside the picture the errors are zero.
//   focus(window)         The window of the next three calls.
//   add(motion, sign)     Adds a weighted prediction to the errors.
//   search(pass, unit)    Runs a UnitSearch. It may leave out the candidates that are not admitted,
//                         and those that it has tried, because their costs stay the same.
//   error()               That of the errors as they are.
//
// A candidate's error is what would be left, were its prediction subtracted: the absolute errors,
// and the absolute differences between those beside and above one another in a tile. Predictions
// here are a little rough: any fraction is the rounded mean of two half samples.
#pragma once

#include "kernels/decision/unit_search.h"

namespace wavebrook {

// Subtracting this prediction changes nothing.
constexpr Motion black() { return {.dc = {-128}}; }

constexpr bool has_block(const DecisionJob& job, int column, int row) {
  return column >= 0 && row >= 0 && column < job.blocks.size.width && row < job.blocks.size.height;
}

// Each split starts from the one before it.
template <class Meter>
class SuperblockSearch {
 public:
  // Takes the superblock's place within its class.
  WB_SHARED SuperblockSearch(const DecisionJob& job, Meter& meter, int parities, int x, int y)
      : job_(job),
        meter_(meter),
        cache_(meter.cache()),
        whole_{kSuperblock * (2 * x + parities % 2), kSuperblock * (2 * y + parities / 2),
               kSuperblock} {}

  WB_SHARED void run(DecisionPass pass) {
    load();
    const int first = pass.refines() ? present_split() : 0;
    const int last = pass.refines() ? first : pass.deepest_split;
    meter_.start(whole_, kSuperblock >> first);
    uint32_t least = UINT32_MAX;
    for (int split = first; split <= last; ++split) {
      const uint32_t cost = try_split(split, pass);
      if (cost < least) {
        least = cost;
        for_each_block([&](int x, int y) { cache_.best[y][x] = cache_.now[y + 1][x + 1]; });
      } else if (!pass.is_thorough) {
        break;
      }
      if (least < static_cast<uint32_t>(job_.lambda * kGoodEnough)) break;
    }
    for_each_block([&](int x, int y) {
      job_.blocks.row(whole_.row + y)[whole_.column + x] = cache_.best[y][x];
    });
  }

 private:
  static constexpr int kSplitBits = 20;
  // No further split would lower a cost of so many times lambda by more than its own bits.
  static constexpr int kGoodEnough = 32;

  template <class Work>
  WB_SHARED void for_each_block(Work work) const {
    meter_.for_each(kSuperblock * kSuperblock,
                    [&](int i) { work(i % kSuperblock, i / kSuperblock); });
  }

  WB_SHARED void load() {
    meter_.for_each(kCacheSide * kCacheSide, [&](int i) {
      const int column = whole_.column - 1 + i % kCacheSide;
      const int row = whole_.row - 1 + i / kCacheSide;
      cache_.now[i / kCacheSide][i % kCacheSide] =
          has_block(job_, column, row) ? job_.blocks.row(row)[column] : Motion();
    });
    for_each_block([&](int x, int y) {
      cache_.before[y][x] = cache_.now[y + 1][x + 1];
      cache_.flats[y][x] = job_.flats.row(whole_.row + y)[whole_.column + x];
    });
  }

  WB_SHARED int present_split() const {
    int split = 0;
    for (int i = 1; i < kSuperblock * kSuperblock && split < 2; ++i) {
      const int x = i % kSuperblock, y = i / kSuperblock;
      if (!cache_.before[y][x].is_like(cache_.before[0][0])) split = 1;
      if (!cache_.before[y][x].is_like(cache_.before[y & 2][x & 2])) split = 2;
    }
    return split;
  }

  // Returns the cost, if there are other splits to compare it with.
  WB_SHARED uint32_t try_split(int split, DecisionPass pass) {
    const int blocks = kSuperblock >> split;
    int bits = split * kSplitBits;
    for (int number = 0; number < 1 << 2 * split; ++number) {
      const int x = number % (1 << split) * blocks;
      const int y = (number >> split) * blocks;
      const Unit unit{{whole_.column + x, whole_.row + y, blocks}, x + 1, y + 1};
      meter_.focus(unit.window);
      if (split > 0) meter_.add(cache_.now[unit.y][unit.x], 1);
      const UnitMotion found = meter_.search(pass, unit);
      bits += found.bits;
      meter_.add(found.motion, -1);
      for_each_block([&](int column, int row) {
        if ((column & -blocks) == x && (row & -blocks) == y)
          cache_.now[row + 1][column + 1] = found.motion;
      });
    }
    if (pass.deepest_split == 0) return 0;
    meter_.focus(whole_);
    return (meter_.error() + job_.lambda * bits / 2) / Choice::kCostUnit;
  }

  const DecisionJob& job_;
  Meter& meter_;
  MotionCache& cache_;
  BlockSquare whole_;
};

// What the meters of both host backends have in common.
template <class Meter>
class SerialMeter {
 public:
  explicit SerialMeter(const DecisionJob& job) : job_(job) {}

  MotionCache& cache() { return cache_; }

  template <class Work>
  static void for_each(int count, Work work) {
    for (int i = 0; i < count; ++i) work(i);
  }
  void start(BlockSquare superblock, int blocks) {
    const BlockSquare all{superblock.column - 1, superblock.row - 1, kCacheSide};
    const auto subtract = [&](int x, int y, int side) {
      if (!has_block(job_, all.column + x, all.row + y)) return;
      meter().focus({all.column + x, all.row + y, side});
      meter().add(cache_.now[y][x], -1);
    };
    meter().load_source(all);
    for (int y = 0; y < kCacheSide; ++y) {
      for (int x = 0; x < kCacheSide; x += y == 0 || y == kCacheSide - 1 ? 1 : kCacheSide - 1)
        subtract(x, y, 1);
    }
    if (blocks == kSuperblock) return;
    for_each_position({kSuperblock / blocks, kSuperblock / blocks},
                      [&](int x, int y) { subtract(1 + x * blocks, 1 + y * blocks, blocks); });
  }
  uint32_t error() { return meter().error_with(black(), 1); }
  UnitMotion search(DecisionPass pass, Unit unit) {
    const int row_step = UnitSearch::row_step(job_, pass, unit.window.blocks);
    UnitSearch search(job_, pass, cache_, unit);
    while (!search.is_over()) search.take(least(search, row_step));
    return search.result();
  }

 protected:
  const DecisionJob& job() const { return job_; }

 private:
  Meter& meter() { return static_cast<Meter&>(*this); }

  Choice least(const UnitSearch& search, int row_step) {
    const MotionRate& rate = search.rate();
    Choice best;
    for (int i = 0, count = search.candidates(); i < count; ++i) {
      const Motion motion = search.candidate(i);
      if (!meter().is_new(motion)) continue;
      int bits = rate.bits(motion);
      if (rate.has_dependents()) {
        bits += rate.bits_of_dependent(0, motion) + rate.bits_of_dependent(1, motion) +
                rate.bits_of_dependent(2, motion);
      }
      const uint32_t price = rate.price_of(bits);
      if (!search.admits(price)) continue;
      const uint32_t cost = (meter().error_with(motion, row_step) + price) / Choice::kCostUnit;
      if (cost < best.cost) best = {motion, cost};
    }
    return best;
  }

  const DecisionJob& job_;
  MotionCache cache_;
};

}  // namespace wavebrook
