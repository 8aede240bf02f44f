// Says what a prediction unit's motion would cost in bits, and keeps it to what FFmpeg reads alike.
#pragma once

#include "kernels/decision/decision.h"

namespace wavebrook {

// A superblock's blocks, and a ring of neighbours.
inline constexpr int kCacheSide = kSuperblock + 2;

// Values of Motion::references.
inline constexpr int kIntra = 0;
inline constexpr int kBothReferences = 3;

// A square of blocks.
struct BlockSquare {
  int column, row, blocks;
};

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

class MotionRate {
 public:
  static constexpr int kDependents = 3;

  // `own` is the unit's first block in a cache of kCacheSide blocks a row. Its dependents are the
  // units whose motion is predicted from it.
  constexpr MotionRate(const DecisionJob& job, BlockSquare window, const Motion* own,
                       bool counts_dependents)
      : window_(window),
        own_(own),
        across_(job.grid.across, job.grid.for_plane(job.chroma, 1).across, window.column,
                window.blocks, job.precision),
        down_(job.grid.down, job.grid.for_plane(job.chroma, 1).down, window.row, window.blocks,
              job.precision),
        lambda_(job.lambda),
        has_right_(counts_dependents && window.column + window.blocks < job.blocks.size.width),
        has_below_(counts_dependents && window.row + window.blocks < job.blocks.size.height) {
    const Neighbours neighbours(own, kCacheSide, window.column, window.row);
    expected_ = expected_by(neighbours, neighbours.dc(0));
  }

  constexpr bool has_dependents() const { return has_right_ || has_below_; }
  // The stream predicts this motion for the unit.
  constexpr const Motion& expected() const { return expected_; }
  // Counts quarters of a bit, as the adaptive coder tends to spend them.
  constexpr int bits(const Motion& motion) const { return bits(motion, expected_); }

  constexpr Motion made_safe(Motion motion) const {
    for (Vector& vector : motion.vectors)
      vector = {across_.nearest(vector.x), down_.nearest(vector.y)};
    return motion;
  }

  // The dependents lie to the right, below, and on the diagonal between those.
  [[gnu::always_inline]] constexpr int bits_of_dependent(int which, const Motion& motion) const {
    const bool is_right = which != 1, is_below = which != 0;
    if ((is_right && !has_right_) || (is_below && !has_below_)) return 0;
    const int right = is_right ? window_.blocks : 0, down = is_below ? window_.blocks : 0;
    const int x = window_.column + right, y = window_.row + down;
    const Motion* block = own_ + down * kCacheSide + right;
    // In another superblock it may lie inside a larger unit, where nothing is coded.
    const bool starts_across = x % kSuperblock == 0, starts_down = y % kSuperblock == 0;
    if (starts_across != starts_down && (starts_across ? is_right : is_below) &&
        block->is_like(block[starts_across ? -kCacheSide : -1]))
      return 0;
    const Neighbours neighbours(either(!is_below, motion, block[-1]),
                                either(!is_right, motion, block[-kCacheSide]),
                                either(is_right && is_below, motion, block[-kCacheSide - 1]), x, y);
    return bits(*block, expected_by(neighbours, block->dc[0]));
  }

  // Gives the error that so many bits are worth.
  constexpr uint32_t price_of(int bits) const { return lambda_ * bits / 2; }

 private:
  static constexpr int kModeBits = 6;
  static constexpr int kUsualChromaDifference = 2;

  static constexpr Motion expected_by(const Neighbours& neighbours, int dc) {
    return {.vectors = {neighbours.vector(0), neighbours.vector(1)},
            .dc = {static_cast<int16_t>(dc)},
            .references = static_cast<uint8_t>(neighbours.references())};
  }

  static constexpr int difference_bits(int difference) {
    constexpr int kZeroBits = 2, kSignBits = 3, kBitsPerDoubling = 6;
    if (difference == 0) return kZeroBits;
    const int magnitude = difference < 0 ? -difference : difference;
    return kSignBits + kBitsPerDoubling * (31 - __builtin_clz(magnitude + 1));
  }

  static constexpr int bits(const Motion& motion, const Motion& expected) {
    const int changes = motion.references ^ expected.references;
    int total = (changes % 2 + changes / 2) * kModeBits;
    if (motion.references == kIntra) {
      return total + difference_bits(motion.dc[0] - expected.dc[0]) +
             2 * difference_bits(kUsualChromaDifference);
    }
    for (int reference = 0; reference < 2; ++reference) {
      if (!motion.uses(reference)) continue;
      total += difference_bits(motion.vector(reference).x - expected.vector(reference).x) +
               difference_bits(motion.vector(reference).y - expected.vector(reference).y);
    }
    return total;
  }

  BlockSquare window_;
  const Motion* own_;
  SafeRange across_, down_;
  Motion expected_;
  int lambda_;
  bool has_right_, has_below_;
};

}  // namespace wavebrook
