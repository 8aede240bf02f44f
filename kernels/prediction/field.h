// Dirac's motion field: a grid of overlapping blocks, and what each is predicted from.
#pragma once

#include <algorithm>

#include "kernels/runtime/picture.h"

namespace wavebrook {

inline constexpr int kSuperblock = 4;  // Blocks a side.
inline constexpr int kMaxBlockLength = 64;
inline constexpr int kFullWeight = 8;  // Along one axis.

struct Vector {
  int16_t x = 0, y = 0;

  constexpr bool operator==(const Vector&) const = default;
};

struct alignas(16) Motion {
  Vector vectors[2];             // That of a reference which is not used means nothing.
  int16_t dc[kComponents] = {};  // Signed samples, if no reference is used.
  uint8_t references = 0;        // A bit for each.
  bool is_global = false;

  constexpr bool uses(int reference) const { return (references >> reference & 1) != 0; }
  // Spelt out, because a run-time index would take a GPU's copy out of its registers.
  constexpr Vector vector(int reference) const { return reference == 0 ? vectors[0] : vectors[1]; }
  constexpr Motion with_vector(int reference, Vector to) const {
    Motion changed = *this;
    changed.vectors[0] = reference == 0 ? to : vectors[0];
    changed.vectors[1] = reference == 1 ? to : vectors[1];
    return changed;
  }
  constexpr Motion with_references(int bits) const {
    Motion changed = *this;
    changed.references = bits;
    return changed;
  }
  // Whether it predicts the same.
  constexpr bool is_like(const Motion& other) const {
    if (references != other.references || is_global != other.is_global) return false;
    if (references == 0)
      return dc[0] == other.dc[0] && dc[1] == other.dc[1] && dc[2] == other.dc[2];
    return (!uses(0) || vectors[0] == other.vectors[0]) &&
           (!uses(1) || vectors[1] == other.vectors[1]);
  }
};

// The blocks of one plane, along one axis.
struct BlockAxis {
  int length, separation;
  int blocks;
  int samples;
  int subsampling = 0;  // A shift, which vectors undergo too.

  constexpr BlockAxis subsampled(int shift) const {
    return {length >> shift, separation >> shift, blocks, samples >> shift, shift};
  }
  constexpr int overlap() const { return length - separation; }
  constexpr int start(int block) const { return block * separation - overlap() / 2; }
  // Of `count` neighbouring blocks.
  constexpr int span(int count) const { return count * separation + overlap(); }
  // The summed weight of such a run, at `i` from its start. It is 0 outside the plane.
  constexpr int weight(int first, int count, int i) const {
    const int position = start(first) + i;
    if (position < 0 || position >= samples || i >= span(count)) return 0;
    if (i < overlap() && first > 0) return ramp(i);
    const int past = i - count * separation;
    return past >= 0 && first + count < blocks ? kFullWeight - ramp(past) : kFullWeight;
  }
  constexpr int ramp(int i) const {
    return overlap() == 2 ? 3 + 2 * i : 1 + (6 * i + overlap() / 2 - 1) / (overlap() - 1);
  }
};

struct BlockGrid {
  BlockAxis across, down;

  static constexpr BlockGrid over(Size luma, Size length, Size separation) {
    const auto axis = [](int samples, int block, int step) {
      return BlockAxis{block, step, kSuperblock * divide_up(samples, kSuperblock * step), samples};
    };
    return {axis(luma.width, length.width, separation.width),
            axis(luma.height, length.height, separation.height)};
  }
  constexpr Size blocks() const { return {across.blocks, down.blocks}; }
  constexpr BlockGrid for_plane(Chroma chroma, int component) const {
    return {across.subsampled(component > 0 && chroma != Chroma::k444 ? 1 : 0),
            down.subsampled(component > 0 && chroma == Chroma::k420 ? 1 : 0)};
  }
};

// The blocks to the left, above and above left, those that exist. A stream codes a block's motion
// as its difference from what these suggest.
class Neighbours {
 public:
  constexpr Neighbours(const Motion& left, const Motion& above, const Motion& above_left, int x,
                       int y)
      : count_(x > 0 && y > 0 ? 3 : x > 0 || y > 0), blocks_{left, above, above_left} {
    if (x == 0) blocks_[0] = above;
  }
  constexpr Neighbours(const Motion* block, std::ptrdiff_t stride, int x, int y)
      : Neighbours(block[x > 0 ? -1 : 0], block[y > 0 ? -stride : 0],
                   block[x > 0 && y > 0 ? -stride - 1 : 0], x, y) {}

  constexpr int references() const {
    return majority([](const Motion& one) { return one.uses(0); }) |
           majority([](const Motion& one) { return one.uses(1); }) << 1;
  }
  constexpr bool is_global() const {
    return majority([](const Motion& one) { return one.is_global; });
  }
  constexpr Vector vector(int reference) const {
    const auto counts = [=](const Motion& one) { return one.uses(reference) && !one.is_global; };
    return {middle(counts, [=](const Motion& one) { return one.vector(reference).x; }),
            middle(counts, [=](const Motion& one) { return one.vector(reference).y; })};
  }
  constexpr int dc(int component) const {
    const Tally tally = tally_of([](const Motion& one) { return one.references == 0; },
                                 [=](const Motion& one) { return one.dc[component]; });
    // The bias makes the division round down.
    constexpr int kBias = 1 << 16;
    return tally.count == 0
               ? 0
               : (tally.sum + tally.count / 2 + tally.count * kBias) / tally.count - kBias;
  }

 private:
  struct Tally {
    int count = 0, sum = 0, least = INT16_MAX, most = INT16_MIN;
  };

  template <class Counts, class Value>
  constexpr Tally tally_of(Counts counts, Value value_of) const {
    Tally tally;
    for (int i = 0; i < 3; ++i) {
      if (i >= count_ || !counts(blocks_[i])) continue;
      const int value = value_of(blocks_[i]);
      tally = {tally.count + 1, tally.sum + value, std::min(tally.least, value),
               std::max(tally.most, value)};
    }
    return tally;
  }
  template <class Counts>
  constexpr bool majority(Counts counts) const {
    return 2 * tally_of(counts, [](const Motion&) { return 0; }).count > count_;
  }
  template <class Counts, class Value>
  constexpr int16_t middle(Counts counts, Value value_of) const {
    const Tally tally = tally_of(counts, value_of);
    if (tally.count == 3) return static_cast<int16_t>(tally.sum - tally.least - tally.most);
    return static_cast<int16_t>(tally.count == 2 ? (tally.sum + 1) >> 1 : tally.sum);
  }

  int count_;
  Motion blocks_[3];
};

// A vector for each sample of the blocks that are marked global.
struct GlobalMotion {
  int32_t pan[2] = {};
  uint32_t matrix_bits = 0;
  int32_t matrix[2][2] = {{1, 0}, {0, 1}};
  uint32_t perspective_bits = 0;
  int32_t perspective[2] = {};

  // Modulo 2^64, which only a damaged stream can show.
  constexpr Vector at(int x, int y) const {
    const uint64_t scale = (uint64_t{1} << perspective_bits) -
                           (int64_t{perspective[0]} * x + int64_t{perspective[1]} * y);
    const auto part = [&](int i) {
      const uint64_t linear = int64_t{matrix[i][0]} * x + int64_t{matrix[i][1]} * y +
                              (static_cast<uint64_t>(pan[i]) << matrix_bits);
      return static_cast<int16_t>(static_cast<int64_t>(scale * linear) >>
                                  (matrix_bits + perspective_bits));
    };
    return {part(0), part(1)};
  }
};

struct PredictionRules {
  BlockGrid grid;     // Of luma.
  int precision = 0;  // Vectors count 1 / 2^precision samples.
  bool has_global = false;
  GlobalMotion global[2];
  int weight_bits = 1;
  int weights[2] = {1, 1};
};

}  // namespace wavebrook
