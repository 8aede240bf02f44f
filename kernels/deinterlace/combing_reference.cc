#include <cstdlib>

#include "kernels/deinterlace/combing.h"

namespace wavebrook {

void reference_measure_fields(Stream& /*stream*/, const FieldPairs& pairs, uint64_t* sums) {
  parallel_for(pairs.count, [&](int i) {
    const auto& [measure, a, b] = pairs.at[i];
    sums[i] = 0;
    for (int y = pairs.at[i].first_row(); y < pairs.at[i].end_row(); ++y) {
      for (int x = 0; x < a.size.width; ++x) {
        sums[i] += measure == FieldPair::Measure::kDifference
                       ? std::abs(a.clamped(x, y) - b.clamped(x, y))
                       : std::abs(a.clamped(x, y - 1) - 4 * b.clamped(x, y - 1) +
                                  6 * a.clamped(x, y) - 4 * b.clamped(x, y) + a.clamped(x, y + 1));
      }
    }
  });
}

}  // namespace wavebrook
