#include "kernels/xpsnr/xpsnr.h"

namespace wavebrook {

void reference_sum_xpsnr_blocks(Stream& /*stream*/, const XpsnrJob& job) {
  const int cell = job.grid.cell;
  const auto total = [](Area area, int step, auto term_at) {
    uint64_t sum = 0;
    for (int y = area.top; y < area.bottom; y += step) {
      for (int x = area.left; x < area.right; x += step) sum += std::abs(term_at(x, y));
    }
    return sum;
  };
  const auto high_pass = [&](int x, int y) {
    int sum = 0;
    for_each_position({3 * cell, 3 * cell}, [&](int i, int j) {
      sum += high_pass_tap(cell, i - cell, j - cell) *
             job.source[0].clamped(x + i - cell, y + j - cell);
    });
    return sum;
  };
  const auto change = [&](int x, int y) {
    int sum = 0;
    for_each_position({cell, cell}, [&](int i, int j) {
      sum += job.source[0].clamped(x + i, y + j);
      for (int age = 0; age < 2; ++age)
        sum += job.earlier_taps[age] * job.earlier[age].clamped(x + i, y + j);
    });
    return sum;
  };
  parallel_for(static_cast<int>(job.grid.blocks.area()), [&](int block) {
    XpsnrSums& sums = job.sums[block];
    for (int c = 0; c < kComponents; ++c) {
      sums.squared_errors[c] = total(job.grid.area(c, block), 1, [&](int x, int y) {
        const int64_t error = job.source[c].clamped(x, y) - job.decoded[c].clamped(x, y);
        return error * error;
      });
    }
    sums.spatial = total(job.grid.interior(block), cell, high_pass);
    sums.temporal = total(job.grid.area(0, block), cell, change);
  });
}

}  // namespace wavebrook
