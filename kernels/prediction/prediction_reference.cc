#include <vector>

#include "kernels/prediction/prediction.h"

namespace wavebrook {
namespace {

// Position `half` of a line at twice the resolution.
template <class SampleAt>
int doubled(int half, int extent, SampleAt sample_at) {
  half = std::clamp(half, 0, 2 * extent - 2);
  if (half % 2 == 0) return sample_at(half / 2);
  int sum = 16;
  for (int i = 0; i < kHalfSampleTaps; ++i) {
    sum += half_sample_tap(i) * (sample_at(std::max(half / 2 - i, 0)) +
                                 sample_at(std::min(half / 2 + 1 + i, extent - 1)));
  }
  return std::clamp(sum >> 5, 0, 255);
}

// A signed sample.
int displaced(const PredictionJob& job, const Motion& motion, int reference, int x, int y) {
  const PredictionRules& rules = job.rules;
  const HalfSamples& plane = job.references[reference];
  const Vector vector =
      motion.is_global ? rules.global[reference].at(x, y) : motion.vectors[reference];
  const int eighths_x =
      8 * x + (vector.x >> rules.grid.across.subsampling) * (8 >> rules.precision);
  const int eighths_y = 8 * y + (vector.y >> rules.grid.down.subsampling) * (8 >> rules.precision);
  int sum = 8;
  for_each_position({2, 2}, [&](int i, int j) {
    const int half_x = std::clamp((eighths_x >> 2) + i, 0, 2 * plane.size.width - 2);
    const int half_y = std::clamp((eighths_y >> 2) + j, 0, 2 * plane.size.height - 2);
    sum += (i == 0 ? 4 - (eighths_x & 3) : eighths_x & 3) *
           (j == 0 ? 4 - (eighths_y & 3) : eighths_y & 3) *
           plane.phase(half_y % 2 * 2 + half_x % 2).row(half_y / 2)[half_x / 2];
  });
  return (sum >> 4) - 128;
}

int block_value(const PredictionJob& job, const Motion& motion, int x, int y) {
  if (motion.references == 0) return motion.dc[job.component];
  const int first = displaced(job, motion, motion.uses(0) ? 0 : 1, x, y);
  const int second = motion.references == 3 ? displaced(job, motion, 1, x, y) : first;
  const PredictionRules& rules = job.rules;
  return (first * rules.weights[0] + second * rules.weights[1] + (1 << rules.weight_bits) / 2) >>
         rules.weight_bits;
}

}  // namespace

void reference_upsample(Stream& /*stream*/, PlaneView<uint8_t> from, const HalfSamples& to) {
  constexpr int kMargin = HalfSamples::kMargin;
  const Size size = from.size;
  parallel_for(2 * (size.height + 2 * kMargin), [&](int position) {
    const int y = position - 2 * kMargin;
    std::vector<int> line(size.width);
    for (int x = 0; x < size.width; ++x) {
      line[x] = doubled(y, size.height, [&](int row) { return from.row(row)[x]; });
    }
    for (int x = -2 * kMargin; x < 2 * (size.width + kMargin); ++x) {
      to.phase((y & 1) * 2 + (x & 1)).row(y >> 1)[x >> 1] =
          doubled(x, size.width, [&](int i) { return line[i]; });
    }
  });
}

void reference_predict_obmc(Stream& /*stream*/, const PredictionJob& job) {
  const BlockAxis& across = job.rules.grid.across;
  const BlockAxis& down = job.rules.grid.down;
  const Size size = job.prediction.size;
  std::vector<int> sums(size.area());
  const auto add_block = [&](int column, int row) {
    for_each_position({across.length, down.length}, [&](int i, int j) {
      const int weight = across.weight(column, 1, i) * down.weight(row, 1, j);
      const int x = across.start(column) + i;
      const int y = down.start(row) + j;
      if (weight > 0)
        sums[y * size.width + x] += weight * block_value(job, job.blocks.row(row)[column], x, y);
    });
  };
  // Only neighbouring rows of blocks overlap.
  for (const int parity : {0, 1}) {
    for_each_position_in_parallel(
        {job.blocks.size.width, job.blocks.size.height / 2},
        [&](int column, int pair) { add_block(column, 2 * pair + parity); });
  }
  for_each_position_in_parallel(size, [&](int x, int y) {
    job.prediction.row(y)[x] =
        std::clamp(((sums[y * size.width + x] + 32) >> 6) + 128, INT16_MIN, INT16_MAX);
  });
}

void reference_subtract_obmc(Stream& /*stream*/, const ResidualJob& job) {
  for_each_position_in_parallel(job.samples.size, [&](int x, int y) {
    job.residual.row(y)[x] = job.samples.row(y)[x] - job.prediction.row(y)[x] + kResidualZero;
  });
}

void reference_pull_towards_obmc(Stream& /*stream*/, const PullJob& job) {
  for_each_position_in_parallel(job.source.size, [&](int x, int y) {
    const int distance = job.source.row(y)[x] - job.prediction.row(y)[x];
    const int sixteenths = std::clamp(job.reach - std::abs(distance), 0, 8 * std::abs(distance));
    job.filtered.row(y)[x] =
        job.source.row(y)[x] - (((distance < 0 ? -sixteenths : sixteenths) + 8) >> 4);
  });
}

void reference_add_obmc(Stream& /*stream*/, const ResidualJob& job) {
  for_each_position_in_parallel(job.samples.size, [&](int x, int y) {
    const int residual = job.residual.data == nullptr ? 0 : job.residual.row(y)[x] - kResidualZero;
    job.samples.row(y)[x] = std::clamp(job.prediction.row(y)[x] + residual, 0, 255);
  });
}

}  // namespace wavebrook
