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

class MotionRate {
 public:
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

  // The stream predicts this motion for the unit.
  constexpr const Motion& expected() const { return expected_; }
  // Counts quarters of a bit, as the adaptive coder tends to spend them.
  constexpr int bits(const Motion& motion) const { return bits(motion, expected_); }

  constexpr Motion made_safe(Motion motion) const {
    for (Vector& vector : motion.vectors)
      vector = {across_.nearest(vector.x), down_.nearest(vector.y)};
    return motion;
  }

  // Gives the error that a motion's bits are worth.
  constexpr uint32_t price(const Motion& motion) const {
    int of_dependents = 0;
    if (has_right_) of_dependents += bits_of_dependent<1, 0>(motion);
    if (has_below_) of_dependents += bits_of_dependent<0, 1>(motion);
    if (has_right_ && has_below_) of_dependents += bits_of_dependent<1, 1>(motion);
    return lambda_ * (bits(motion) + of_dependents) / 2;
  }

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

  // Takes the dependent's distance, in units.
  template <int kRight, int kDown>
  constexpr int bits_of_dependent(const Motion& motion) const {
    const int x = window_.column + kRight * window_.blocks;
    const int y = window_.row + kDown * window_.blocks;
    const Motion* block = own_ + (kDown * kCacheSide + kRight) * window_.blocks;
    // In another superblock it may lie inside a larger unit, where nothing is coded.
    if (kRight == 1 && x % kSuperblock == 0 && y % kSuperblock != 0 &&
        block->is_like(block[-kCacheSide]))
      return 0;
    if (kDown == 1 && y % kSuperblock == 0 && x % kSuperblock != 0 && block->is_like(block[-1]))
      return 0;
    const Neighbours neighbours(kDown == 0 ? motion : block[-1],
                                kRight == 0 ? motion : block[-kCacheSide],
                                kRight == kDown ? motion : block[-kCacheSide - 1], x, y);
    return bits(*block, expected_by(neighbours, block->dc[0]));
  }

  BlockSquare window_;
  const Motion* own_;
  SafeRange across_, down_;
  Motion expected_;
  int lambda_;
  bool has_right_, has_below_;
};

}  // namespace wavebrook
