// How the reference chooses a disparity.
#pragma once

#include <cstdlib>
#include <vector>

#include "kernels/stereo/stereo.h"

namespace wavebrook {

// One row of a volume.
class RowCosts {
 public:
  RowCosts(const StereoJob& job, std::vector<int> costs)
      : width_(job.left.size.width),
        first_(job.settings.min_disparity),
        count_(job.settings.disparities),
        costs_(std::move(costs)) {}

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

}  // namespace wavebrook
