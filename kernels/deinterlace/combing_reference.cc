#include <cstdlib>

#include "kernels/deinterlace/combing.h"

namespace wavebrook {

void reference_measure_fields(Stream& /*stream*/, const FieldPairs& pairs, uint32_t* sums) {
  std::fill_n(sums, pairs.count * pairs.blocks.area(), 0);
  parallel_for(pairs.count * pairs.blocks.height, [&](int number) {
    const FieldPair& pair = pairs.at[number / pairs.blocks.height];
    const AnyPlane &a = pair.a, &b = pair.b;
    const int row = number % pairs.blocks.height;
    for (int y = pair.first_row(row); y < pair.end_row(row); ++y) {
      for (int x = 0; x < a.size.width; ++x) {
        sums[number * pairs.blocks.width + x / FieldPair::kBlockWidth] +=
            pair.measure == FieldPair::Measure::kDifference
                ? 8 * std::abs(a.clamped(x, y) - b.clamped(x, y))
                : std::abs(a.clamped(x, y - 1) - 4 * b.clamped(x, y - 1) + 6 * a.clamped(x, y) -
                           4 * b.clamped(x, y) + a.clamped(x, y + 1));
      }
    }
  });
}

}  // namespace wavebrook
