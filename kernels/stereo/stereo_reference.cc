#include <cstdlib>
#include <numeric>
#include <vector>

#include "kernels/stereo/stereo.h"

namespace wavebrook {
namespace {

constexpr int kChannels = 3;

int channel(PlaneView<uint32_t> picture, int x, int y, int c) {
  const uint32_t* row = picture.row(std::clamp(y, 0, picture.size.height - 1));
  return static_cast<int>(row[std::clamp(x, 0, picture.size.width - 1)] >> 8 * c & 0xFF);
}

// One row of the volume.
class RowCosts {
 public:
  RowCosts(const StereoJob& job, int y)
      : width_(job.left.size.width),
        first_(job.settings.min_disparity),
        count_(job.settings.disparities),
        costs_(static_cast<size_t>(width_) * count_) {
    const Size window = job.settings.window;
    for (int d = first_; d < first_ + count_; ++d) {
      std::vector<int> columns(width_ + window.width - 1);
      for_each_position({static_cast<int>(columns.size()), window.height}, [&](int i, int j) {
        const int x = i - window.width / 2;
        const int row = y + j - window.height / 2;
        for (int c = 0; c < kChannels; ++c) {
          columns[i] += std::abs(channel(job.left, x, row, c) - channel(job.right, x - d, row, c));
        }
      });
      for (int x = 0; x < width_; ++x) {
        costs_[x * count_ + d - first_] =
            std::accumulate(columns.begin() + x, columns.begin() + x + window.width, 0);
      }
    }
  }

  const std::vector<int>& all() const { return costs_; }

  int disparity_at(int x) const {
    const int d = cheapest([&](int /*d*/) { return x; });
    if (d < 0) return 0;
    const int partners = cheapest([&](int other) { return x - d + other; });
    if (std::abs(partners - d) > 1) return 0;
    int fraction = 0;
    if (is_possible(x, d - 1) && is_possible(x, d + 1)) {
      const int rise = std::max(at(x, d - 1), at(x, d + 1)) - at(x, d);
      fraction = kDisparityUnit / 2 * (at(x, d - 1) - at(x, d + 1)) / rise;
    }
    return std::max(kDisparityUnit * d + fraction, 1);
  }

 private:
  int at(int x, int d) const { return costs_[x * count_ + d - first_]; }
  bool is_possible(int x, int d) const {
    return d >= first_ && d < first_ + count_ && x - d >= 0 && x < width_;
  }

  // Or -1. `left_x` gives the left picture's pixel for each disparity.
  template <class LeftX>
  int cheapest(LeftX left_x) const {
    int best = -1;
    for (int d = first_; d < first_ + count_; ++d) {
      if (!is_possible(left_x(d), d)) continue;
      if (best < 0 || at(left_x(d), d) < at(left_x(best), best)) best = d;
    }
    return best;
  }

  int width_, first_, count_;
  std::vector<int> costs_;
};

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
    const RowCosts costs(job, y);
    if (job.volume.data != nullptr) {
      std::copy(costs.all().begin(), costs.all().end(), job.volume.row(y));
    }
    for (int x = 0; x < job.left.size.width; ++x) job.disparity.row(y)[x] = costs.disparity_at(x);
  });
  return {};
}

}  // namespace wavebrook
