#include <cstdlib>
#include <numeric>
#include <vector>

#include "kernels/stereo/choice_reference.h"

namespace wavebrook {
namespace {

constexpr int kChannels = 3;

int channel(PlaneView<uint32_t> picture, int x, int y, int c) {
  const uint32_t* row = picture.row(std::clamp(y, 0, picture.size.height - 1));
  return static_cast<int>(row[std::clamp(x, 0, picture.size.width - 1)] >> 8 * c & 0xFF);
}

// One row of the volume.
std::vector<int> window_costs(const StereoJob& job, int y) {
  const int width = job.left.size.width;
  const int count = job.settings.disparities;
  const Size window = job.settings.window;
  std::vector<int> costs(static_cast<size_t>(width) * count);
  for (int n = 0; n < count; ++n) {
    const int d = job.settings.min_disparity + n;
    std::vector<int> columns(width + window.width - 1);
    for_each_position({static_cast<int>(columns.size()), window.height}, [&](int i, int j) {
      const int x = i - window.width / 2;
      const int row = y + j - window.height / 2;
      for (int c = 0; c < kChannels; ++c) {
        columns[i] += std::abs(channel(job.left, x, row, c) - channel(job.right, x - d, row, c));
      }
    });
    for (int x = 0; x < width; ++x)
      costs[x * count + n] =
          std::accumulate(columns.begin() + x, columns.begin() + x + window.width, 0);
  }
  return costs;
}

}  // namespace

void reference_find_gradients(Stream& /*stream*/, PlaneView<uint32_t> from,
                              PlaneView<uint32_t> to) {
  for_each_position_in_parallel(from.size, [&](int x, int y) {
    to.row(y)[x] = 0;
    for (int c = 0; c < kChannels; ++c) {
      const int gradient = channel(from, x + 1, y, c) - channel(from, x - 1, y, c);
      to.row(y)[x] |= (std::clamp(gradient, -kGradientLimit, kGradientLimit) + kGradientLimit)
                      << 8 * c;
    }
  });
}

Status reference_match_stereo(Stream& /*stream*/, const StereoJob& job, Buffer& /*scratch*/) {
  parallel_for(job.left.size.height, [&](int y) {
    const std::vector<int> row = window_costs(job, y);
    if (job.volume.data != nullptr) std::copy(row.begin(), row.end(), job.volume.row(y));
    const RowCosts costs(job, row);
    for (int x = 0; x < job.left.size.width; ++x) job.disparity.row(y)[x] = costs.disparity_at(x);
  });
  return {};
}

}  // namespace wavebrook
