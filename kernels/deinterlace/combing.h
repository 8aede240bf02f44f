// Measures of pairs of fields, by which to match them into frames.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Two fields of one width and depth.
struct FieldPair {
  enum class Measure {
    kDifference,  // The sum of |a - b|.
    // With the rows of `b` woven in below those of `a`: the sum of the absolute fourth difference
    // (1, -4, 6, -4, 1) down the columns, at each row of `a` that has two rows on either side.
    kCombing,
  };

  constexpr int first_row() const { return measure == Measure::kCombing ? 1 : 0; }
  constexpr int end_row() const { return std::min(a.size.height - first_row(), b.size.height); }

  Measure measure;
  AnyPlane a, b;
};

struct FieldPairs {
  static constexpr int kMax = 36;

  FieldPair at[kMax];
  int count = 0;
};

// `sums` is in device memory, and gets one for each pair.
WB_OPERATION(measure_fields, void(Stream&, const FieldPairs&, uint64_t* sums));

}  // namespace wavebrook
