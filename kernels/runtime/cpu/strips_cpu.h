// What the cpu backend's filters share: strips of rows for threads, and rows without edges.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "kernels/runtime/plane.h"

namespace wavebrook::cpu {

// Rows are followed by this many bytes that a vector may read or write.
inline constexpr int kSlackBytes = 128;

// Calls work(top, bottom) on all threads, for strips that start at multiples of `grain` rows.
void for_each_strip(int rows, int grain, const std::function<void(int, int)>& work);

// Fills `margin` samples on either side of a row with its end pixels, of `channels` samples each.
template <class Sample>
void repeat_ends(Sample* row, int width, int margin, int channels = 1) {
  if (channels == 1) {
    std::fill_n(row - margin, margin, row[0]);
    std::fill_n(row + width, margin, row[width - 1]);
    return;
  }
  for (int i = 0; i < margin; ++i) {
    row[-1 - i] = row[-1 - i + channels];
    row[width + i] = row[width + i - channels];
  }
}

// Copies of a plane's rows with its edge repeated all round. Any `count` adjacent rows can be held.
template <class Sample>
class PaddedRows {
 public:
  PaddedRows(PlaneView<Sample> plane, int margin, int count, int channels = 1)
      : plane_(plane),
        margin_(margin),
        channels_(channels),
        stride_(plane.size.width + 2 * margin + kSlackBytes / sizeof(Sample)),
        samples_(stride_ * count),
        held_(count, -1) {}

  const Sample* row(int y) {
    y = std::clamp(y, 0, plane_.size.height - 1);
    const size_t slot = y % held_.size();
    Sample* copy = &samples_[slot * stride_ + margin_];
    if (std::exchange(held_[slot], y) != y) {
      std::copy_n(plane_.row(y), plane_.size.width, copy);
      repeat_ends(copy, plane_.size.width, margin_, channels_);
    }
    return copy;
  }

 private:
  PlaneView<Sample> plane_;
  int margin_, channels_;
  size_t stride_;
  std::vector<Sample> samples_;
  std::vector<int> held_;
};

}  // namespace wavebrook::cpu
