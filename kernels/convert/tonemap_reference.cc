#include "kernels/convert/tonemap.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {
namespace {

using Integers = std::array<int, kComponents>;
using Floats = std::array<float, kComponents>;

int mixed(const IntegerMatrix& matrix, int component, const Integers& values, int max_result) {
  int64_t sum = matrix.biases[component];
  for (int k = 0; k < kComponents; ++k) sum += int64_t{matrix.weights[component][k]} * values[k];
  return static_cast<int>(std::clamp<int64_t>(sum >> matrix.shift, 0, max_result));
}

float weighted_sum(const float (&weights)[kComponents], const Floats& values) {
  return weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2];
}

Integers signals_of(const ToneMapping& job, const Integers& samples) {
  const ToneTables& tables = *job.tables;
  Floats source;
  for (int c = 0; c < kComponents; ++c)
    source[c] = tables.lights[mixed(job.to_codes, c, samples, ToneTables::kMaxCode)];
  if (job.is_hlg) {
    const float luminance = weighted_sum(job.luminance_weights, source);
    for (float& light : source)
      light *= tables.hlg_gains[ToneTables::Luminances::index_of(luminance)];
  }
  Floats lights;
  for (int c = 0; c < kComponents; ++c) lights[c] = weighted_sum(job.to_bt709[c], source);

  const float largest = std::max(std::ranges::max(lights), ToneMapping::kKnee);
  const float on_curve = std::min(largest, job.peak);
  const float gain =
      (on_curve + job.curve[0]) / ((job.curve[1] * on_curve + job.curve[2]) * largest);
  Integers signals;
  for (int c = 0; c < kComponents; ++c)
    signals[c] = tables.signals[ToneTables::Lights::index_of(gain * lights[c])];
  return signals;
}

}  // namespace

void reference_map_tones(Stream& /*stream*/, const ToneMapping& job) {
  const PictureFormat& format = job.from.format;
  const int max_sample = (1 << format.bit_depth) - 1;
  const Size shared{format.chroma == Chroma::k444 ? 1 : 2, format.chroma == Chroma::k420 ? 2 : 1};
  const auto sample_at = [&](int c, int x, int y) {
    return std::min(job.from.sample(c, x, y), max_sample);
  };
  for_each_position_in_parallel(format.plane_size(1), [&](int column, int row) {
    const int top = shared.height == 2 ? job.upper_row(row) : row;
    Integers means{};
    // At an odd edge, the last pixel counts twice.
    for_each_position(shared, [&](int across, int down) {
      const int x = std::min(column * shared.width + across, format.size.width - 1);
      const int y = std::min(top + down * job.row_step, format.size.height - 1);
      const Integers signals = signals_of(
          job, {sample_at(0, x, y), sample_at(1, column, row), sample_at(2, column, row)});
      job.to.set_sample(0, x, y, mixed(job.to_samples, 0, signals, max_sample));
      for (int c = 0; c < kComponents; ++c) means[c] += signals[c];
    });
    for (int& mean : means) mean /= shared.width * shared.height;
    for (int c = 1; c < kComponents; ++c)
      job.to.set_sample(c, column, row, mixed(job.to_samples, c, means, max_sample));
  });
}

}  // namespace wavebrook
