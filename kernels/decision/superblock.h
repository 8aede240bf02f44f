// The search within one superblock. It defines the result, so all backends share it, and each
// brings a meter that does the work on samples:
//
//   cache()               A MotionCache that the threads of a GPU's block share.
//   for_each(n, work)     Runs work(0) to work(n - 1), in any order.
//   start(window)         Errors become 64 times the source, in a window of kCacheSide blocks.
//   focus(window)         The window of the next three calls.
//   add(motion, sign)     Adds a weighted prediction to the errors.
//   error(motion)         The sum of absolute errors, were that prediction subtracted.
//   least(n, at)          The least key of candidates at(0) to at(n - 1). It may leave out motions
//                         tried since focus(), because neither errors nor rates change between
//                         them.
//   sum(plane, area)      Of samples.
//
// Predictions here are a little rough: all fractions are rounded means of two.
#pragma once

#include "kernels/decision/unit_search.h"

namespace wavebrook {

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
    subtract_neighbours();
    uint32_t least = UINT32_MAX;
    for (int split = 0; split <= pass.deepest_split; ++split) {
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
  static constexpr int kSplitBits = 8;
  // Times lambda: a cost that no further split would lower by more than its own bits.
  static constexpr int kGoodEnough = 750;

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
    meter_.for_each(kCacheSide * kCacheSide, [&](int i) {
      const int column = whole_.column - 1 + i % kCacheSide;
      const int row = whole_.row - 1 + i / kCacheSide;
      cache_.now[i / kCacheSide][i % kCacheSide] =
          exists(column, row) ? job_.blocks.row(row)[column] : Motion();
    });
    for_each_block([&](int x, int y) { cache_.before[y][x] = cache_.now[y + 1][x + 1]; });
    meter_.start({whole_.column - 1, whole_.row - 1, kCacheSide});
  }

  WB_SHARED void subtract_neighbours() {
    for (int y = 0; y < kCacheSide; ++y) {
      for (int x = 0; x < kCacheSide; x += y == 0 || y == kCacheSide - 1 ? 1 : kCacheSide - 1) {
        const BlockSquare block{whole_.column - 1 + x, whole_.row - 1 + y, 1};
        if (!exists(block.column, block.row)) continue;
        meter_.focus(block);
        meter_.add(cache_.now[y][x], -1);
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
      if (split > 0) meter_.add(cache_.now[y][x], 1);
      UnitSearch<Meter> search(job_, meter_, window, x, y);
      const Motion motion = search.run(pass);
      bits += search.bits(motion);
      meter_.add(motion, -1);
      meter_.for_each(blocks * blocks,
                      [&](int i) { cache_.now[y + i / blocks][x + i % blocks] = motion; });
    }
    meter_.focus(whole_);
    return meter_.error({.dc = {-128}}) + job_.lambda * bits / 2;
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
  MotionCache& cache() { return cache_; }

  template <class Work>
  static void for_each(int count, Work work) {
    for (int i = 0; i < count; ++i) work(i);
  }
  template <class CandidateAt>
  uint32_t least(int count, CandidateAt candidate_at) {
    uint32_t key = UINT32_MAX;
    for (int i = 0; i < count; ++i) {
      const Candidate candidate = candidate_at(i);
      if (candidate.may_win && meter().is_new(candidate.motion))
        key = std::min(key, candidate.key(meter().error(candidate.motion), i));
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

  MotionCache cache_;
};

}  // namespace wavebrook
