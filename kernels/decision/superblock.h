// The search within one superblock. It defines the result, so all backends share it, and each
// brings a meter that does the work on samples:
//
//   cache()               A MotionCache that the threads of a GPU's block share.
//   for_each(n, work)     Runs work(0) to work(n - 1), in any order.
//   start(superblock)     Errors become 64 times the source, less the weighted predictions of the
//                         cache's outer ring. Outside the picture they are zero.
//   focus(window)         The window of the next three calls.
//   add(motion, sign)     Adds a weighted prediction to the errors.
//   least(n, at, terms)   Chooses the first of the motions at(0) to at(n - 1) with the least cost.
//                         It may leave out those that the terms do not admit, and those tried since
//                         focus(), because neither errors nor rates change between them.
//   error()               That of the errors as they are.
//   sum(plane, area)      Of samples.
//
// A candidate's error is what would be left, were its prediction subtracted: the absolute errors,
// and the absolute differences between those beside and above one another in a tile. Predictions
// here are a little rough: all fractions are rounded means of two.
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
    if (first > 0)
      for_each_unit(
          first, [&](int x, int y, BlockSquare /*window*/) { meter_.add(cache_.now[y][x], -1); });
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
    for_each_block([&](int x, int y) { cache_.before[y][x] = cache_.now[y + 1][x + 1]; });
    meter_.start(whole_);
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

  // Calls work() with each unit's first block in the cache and its window, which is in focus.
  template <class Work>
  WB_SHARED void for_each_unit(int split, Work work) {
    const int blocks = kSuperblock >> split;
    for (int unit = 0; unit < 1 << 2 * split; ++unit) {
      const int x = unit % (1 << split) * blocks;
      const int y = (unit >> split) * blocks;
      const BlockSquare window{whole_.column + x, whole_.row + y, blocks};
      meter_.focus(window);
      work(x + 1, y + 1, window);
    }
  }

  // Returns the cost, if there are other splits to compare it with.
  WB_SHARED uint32_t try_split(int split, DecisionPass pass) {
    int bits = split * kSplitBits;
    for_each_unit(split, [&](int x, int y, BlockSquare window) {
      if (split > 0) meter_.add(cache_.now[y][x], 1);
      UnitSearch<Meter> search(job_, pass, meter_, window, x, y);
      const Motion motion = search.run();
      bits += search.bits();
      meter_.add(motion, -1);
      meter_.for_each(window.blocks * window.blocks, [&](int i) {
        cache_.now[y + i / window.blocks][x + i % window.blocks] = motion;
      });
    });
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
  void start(BlockSquare superblock) {
    const BlockSquare all{superblock.column - 1, superblock.row - 1, kCacheSide};
    meter().load_source(all);
    for (int y = 0; y < kCacheSide; ++y) {
      for (int x = 0; x < kCacheSide; x += y == 0 || y == kCacheSide - 1 ? 1 : kCacheSide - 1) {
        const BlockSquare block{all.column + x, all.row + y, 1};
        if (!has_block(job_, block.column, block.row)) continue;
        meter().focus(block);
        meter().add(cache_.now[y][x], -1);
      }
    }
  }
  uint32_t error() { return meter().error_with(black(), 1); }
  template <class MotionAt>
  Choice least(int count, MotionAt motion_at, const Terms& terms) {
    Choice best;
    for (int i = 0; i < count; ++i) {
      const Motion motion = terms.rate.made_safe(motion_at(i));
      if (!meter().is_new(motion)) continue;
      const uint32_t price = terms.rate.price(motion);
      if (!terms.admits(price)) continue;
      const uint32_t cost =
          (meter().error_with(motion, terms.row_step) + price) / Choice::kCostUnit;
      if (cost < best.cost) best = {motion, cost};
    }
    return best;
  }
  static int sum(PlaneView<uint8_t> plane, Area area) {
    int total = 0;
    for (int y = area.top; y < area.bottom; ++y) {
      for (int x = area.left; x < area.right; ++x) total += plane.row(y)[x];
    }
    return total;
  }

 protected:
  const DecisionJob& job() const { return job_; }

 private:
  Meter& meter() { return static_cast<Meter&>(*this); }

  const DecisionJob& job_;
  MotionCache cache_;
};

}  // namespace wavebrook
