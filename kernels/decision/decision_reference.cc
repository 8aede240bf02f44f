#include <cstdlib>

#include "kernels/decision/superblock.h"

namespace wavebrook {
namespace {

class PlainMeter : public SerialMeter<PlainMeter> {
 public:
  using SerialMeter::SerialMeter;

  void load_source(BlockSquare all) {
    all_ = window_ = all;
    for_each_sample(
        [&](int x, int y, int /*weight*/, int& error) { error = 64 * job().source[0].row(y)[x]; });
  }
  void focus(BlockSquare window) { window_ = window; }
  static bool is_new(const Motion& /*motion*/) { return true; }
  void add(const Motion& motion, int sign) {
    for_each_sample([&](int x, int y, int weight, int& error) {
      error += sign * weight * predicted(motion, x, y);
    });
  }
  uint32_t error_with(const Motion& motion, int row_step) {
    const int span = job().grid.across.span(window_.blocks);
    int left[kMaxWindow][kMaxWindow];
    for (int j = 0; j < span; ++j) std::fill_n(left[j], span, 0);
    for_each_sample([&](int x, int y, int weight, int& error) {
      left[y - job().grid.down.start(window_.row)][x - job().grid.across.start(window_.column)] =
          error - weight * predicted(motion, x, y);
    });
    uint32_t total = 0;
    for_each_position({span, span}, [&](int i, int j) {
      if (j / kErrorTile % row_step != 0) return;
      total += std::abs(left[j][i]);
      if (i % kErrorTile > 0) total += std::abs(left[j][i] - left[j][i - 1]);
      if (j % kErrorTile > 0) total += std::abs(left[j][i] - left[j - 1][i]);
    });
    return total * row_step;
  }

 private:
  template <class Visit>
  void for_each_sample(Visit visit) {
    const BlockAxis& across = job().grid.across;
    const BlockAxis& down = job().grid.down;
    for_each_position({across.span(window_.blocks), down.span(window_.blocks)}, [&](int i, int j) {
      const int weight = across.weight(window_.column, window_.blocks, i) *
                         down.weight(window_.row, window_.blocks, j);
      const int x = across.start(window_.column) + i;
      const int y = down.start(window_.row) + j;
      if (weight > 0)
        visit(x, y, weight, errors_[y - down.start(all_.row)][x - across.start(all_.column)]);
    });
  }

  static int mean(int a, int b) { return (a + b + 1) / 2; }

  int displaced(const Motion& motion, int reference, int x, int y) const {
    const HalfSamples& plane = job().references[reference];
    const int quarters_x = 4 * x + motion.vectors[reference].x * (4 >> job().precision);
    const int quarters_y = 4 * y + motion.vectors[reference].y * (4 >> job().precision);
    const auto at = [&](int right, int below) {
      const int half_x = std::clamp((quarters_x + right) >> 1, 0, 2 * plane.size.width - 2);
      const int half_y = std::clamp((quarters_y + below) >> 1, 0, 2 * plane.size.height - 2);
      return plane.phase(half_y % 2 * 2 + half_x % 2).row(half_y / 2)[half_x / 2];
    };
    return mean(at(0, 0), at(1, 1));
  }

  int predicted(const Motion& motion, int x, int y) const {
    if (motion.references == 0) return motion.dc[0] + 128;
    if (motion.references != 3) return displaced(motion, motion.references - 1, x, y);
    return mean(displaced(motion, 0, x, y), displaced(motion, 1, x, y));
  }

  BlockSquare all_{}, window_{};
  int errors_[kMaxWindow][kMaxWindow] = {};
};

}  // namespace

void reference_improve_motion(Stream& /*stream*/, const DecisionJob& job, DecisionPass pass,
                              int parities) {
  const Size size = class_size(job.grid, parities);
  parallel_for(static_cast<int>(size.area()), [&](int i) {
    PlainMeter meter(job);
    SuperblockSearch(job, meter, parities, i % size.width, i / size.width).run(pass);
  });
}

void reference_seed_motion(Stream& /*stream*/, const DecisionJob& job) {
  for_each_position(job.blocks.size, [&](int x, int y) { seed_block(job, x, y); });
}

}  // namespace wavebrook
