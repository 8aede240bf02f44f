// Measures of pairs of fields, by which to match them into frames.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Two fields of one width and depth, which are measured in blocks.
struct FieldPair {
  static constexpr int kBlockWidth = 32;

  enum class Measure {
    kDifference,  // Eight times the sum of |a - b|.
    // With the rows of `b` woven in below those of `a`: the sum of the absolute fourth difference
    // (1, -4, 6, -4, 1) down the columns, at each row of `a` that has two rows on either side.
    kCombing,
  };

  // A difference is the same sum, with each field's one row in the place of its neighbours.
  constexpr int reach() const { return measure == Measure::kCombing ? 1 : 0; }
  constexpr int first_row(int block) const { return std::max(block * block_height, reach()); }
  constexpr int end_row(int block) const {
    return std::min({(block + 1) * block_height, a.size.height - reach(), b.size.height});
  }

  Measure measure;
  AnyPlane a, b;
  int block_height;  // Up to 16.
};

struct FieldPairs {
  static constexpr int kMax = 13;

  FieldPair at[kMax];
  int count = 0;
  Size blocks;  // They cover the whole width.
};

// `sums` is in pinned memory, and gets the blocks of one pair after those of another.
WB_OPERATION(measure_fields, void(Stream&, const FieldPairs&, uint32_t* sums));

}  // namespace wavebrook
