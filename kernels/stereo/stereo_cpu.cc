// Lanes are disparities. The window slides down as a sum for each column, and then along the row.
// Rows of the right picture are held mirrored, so that rising disparities are neighbours.
#include "kernels/runtime/cpu/strips_cpu.h"
#include "kernels/stereo/choice.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stereo/stereo_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using Sums = hn::ScalableTag<int16_t>;
using Keys = hn::ScalableTag<int32_t>;
constexpr Sums sums;
constexpr Keys keys;
constexpr int kChannels = 3;

// A row of both pictures, channel by channel, as far out as any window reaches.
class RowPair {
 public:
  RowPair(int columns, int depth)
      : columns_(columns),
        stride_(columns + depth),
        left_(kChannels * stride_),
        right_(kChannels * stride_) {}

  void load(const StereoJob& job, int y) {
    const auto [width, height] = job.left.size;
    const int first_x = -(job.settings.window.width / 2);
    const int last_right_x = first_x + columns_ - 1 - job.settings.min_disparity;
    y = std::clamp(y, 0, height - 1);
    for (int i = 0; i < stride_; ++i) {
      const uint32_t left = job.left.row(y)[std::clamp(first_x + i, 0, width - 1)];
      const uint32_t right = job.right.row(y)[std::clamp(last_right_x - i, 0, width - 1)];
      for (int c = 0; c < kChannels; ++c) {
        left_[c * stride_ + i] = static_cast<int16_t>(left >> 8 * c & 0xFF);
        right_[c * stride_ + i] = static_cast<int16_t>(right >> 8 * c & 0xFF);
      }
    }
  }

  HWY_INLINE hn::Vec<Sums> differences(int column, int first_lane) const {
    auto sum = hn::Zero(sums);
    for (int c = 0; c < kChannels; ++c) {
      sum += hn::Abs(hn::Set(sums, left_[c * stride_ + column]) -
                     hn::LoadU(sums, &right_[c * stride_ + columns_ - 1 - column + first_lane]));
    }
    return sum;
  }

 private:
  int columns_, stride_;
  std::vector<int16_t> left_, right_;
};

class StripMatcher {
 public:
  explicit StripMatcher(const StereoJob& job)
      : job_(job),
        width_(job.left.size.width),
        columns_(width_ + job.settings.window.width - 1),
        depth_(round_up(job.settings.disparities, kLanesOf<Sums>)),
        entering_(columns_, depth_),
        leaving_(columns_, depth_),
        column_sums_(static_cast<size_t>(columns_) * depth_),
        costs_(static_cast<size_t>(width_) * depth_),
        left_keys_(width_),
        right_keys_(width_ + depth_) {}

  void run(int top, int bottom) {
    const int radius = job_.settings.window.height / 2;
    for (int y = top - 2 * radius; y < bottom; ++y) {
      entering_.load(job_, y + radius);
      if (y > top) leaving_.load(job_, y - radius - 1);
      slide_down();
      if (y < top) continue;
      slide_along();
      find_min_keys();
      write_row(y);
    }
  }

 private:
  // Until it is first loaded, the leaving row is all zeros and takes nothing away.
  void slide_down() {
    for (int column = 0; column < columns_; ++column) {
      for (int k = 0; k < depth_; k += kLanesOf<Sums>) {
        int16_t* sum = &column_sums_[column * depth_ + k];
        hn::StoreU(hn::LoadU(sums, sum) + entering_.differences(column, k) -
                       leaving_.differences(column, k),
                   sums, sum);
      }
    }
  }

  void slide_along() {
    const int window = job_.settings.window.width;
    int32_t open[kDisparityLimit] = {};  // The sums of a window that lacks its last column.
    for (int column = 0; column < columns_; ++column) {
      const int x = column - window + 1;
      for (int k = 0; k < depth_; k += kLanesOf<Keys>) {
        auto cost = hn::LoadU(keys, open + k) + column_sum(column, k);
        if (x >= 0) {
          hn::StoreU(cost, keys, &costs_[x * depth_ + k]);
          cost -= column_sum(x, k);
        }
        hn::StoreU(cost, keys, open + k);
      }
    }
  }

  HWY_INLINE hn::Vec<Keys> column_sum(int column, int k) const {
    return hn::PromoteTo(
        keys, hn::LoadU(hn::Rebind<int16_t, Keys>(), &column_sums_[column * depth_ + k]));
  }

  // Pixels come a vector apart. Neighbours would load right keys that straddle a fresh store, and
  // stall.
  void find_min_keys() {
    const int first = job_.settings.min_disparity;
    const auto no_match = hn::Set(keys, kNoMatch);
    std::fill(right_keys_.begin(), right_keys_.end(), kNoMatch);
    for (int phase = 0; phase < kLanesOf<Keys>; ++phase) {
      for (int x = first + phase; x < width_; x += kLanesOf<Keys>) {
        const int possible = std::min(job_.settings.disparities, x - first + 1);
        int32_t* mirrored = &right_keys_[width_ - 1 - x + first];
        auto least = no_match;
        for (int k = 0; k < possible; k += kLanesOf<Keys>) {
          const auto lanes = hn::Iota(keys, 0) + hn::Set(keys, first + k);
          const auto key = hn::IfThenElse(
              lanes < hn::Set(keys, first + possible),
              hn::ShiftLeft<kDisparityBits>(hn::LoadU(keys, &costs_[x * depth_ + k])) | lanes,
              no_match);
          least = hn::Min(least, key);
          hn::StoreU(hn::Min(hn::LoadU(keys, mirrored + k), key), keys, mirrored + k);
        }
        left_keys_[x] = hn::GetLane(hn::MinOfLanes(keys, least));
      }
    }
    std::reverse(right_keys_.begin(), right_keys_.begin() + width_);
  }

  void write_row(int y) const {
    const StereoSettings& settings = job_.settings;
    for (int x = 0; x < width_; ++x) {
      const int32_t* costs = &costs_[x * depth_];
      job_.disparity.row(y)[x] =
          checked_disparity(settings, left_keys_.data(), right_keys_.data(), x,
                            [&](int d) { return costs[d - settings.min_disparity]; });
      if (job_.volume.data == nullptr) continue;
      std::copy_n(costs, settings.disparities, job_.volume.row(y) + x * settings.disparities);
    }
  }

  const StereoJob& job_;
  int width_, columns_, depth_;
  RowPair entering_, leaving_;
  std::vector<int16_t> column_sums_;
  std::vector<int32_t> costs_, left_keys_, right_keys_;
};

void match_pair_strip(const StereoJob& job, int top, int bottom) {
  StripMatcher(job).run(top, bottom);
}

void gradient_strip(PlaneView<uint32_t> from, PlaneView<uint32_t> to, int top, int bottom) {
  const hn::ScalableTag<uint32_t> pixels;
  const hn::ScalableTag<uint8_t> bytes;
  const auto limit = hn::BitCast(bytes, hn::Set(pixels, kGradientLimit * 0x010101));
  PaddedRows<uint32_t> rows(from, 1, 1);
  for (int y = top; y < bottom; ++y) {
    const uint32_t* row = rows.row(y);
    for_each_vector(pixels, from.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto before = hn::BitCast(bytes, hn::LoadU(pixels, row + x - 1));
      const auto after = hn::BitCast(bytes, hn::LoadU(pixels, row + x + 1));
      const auto gradient = limit + hn::Min(hn::SaturatedSub(after, before), limit) -
                            hn::Min(hn::SaturatedSub(before, after), limit);
      store_up_to(hn::BitCast(pixels, gradient), pixels, to.row(y) + x, count);
    });
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(match_pair_strip);
HWY_EXPORT(gradient_strip);
}  // namespace wavebrook::cpu

void wavebrook::cpu_find_gradients(Stream& /*stream*/, PlaneView<uint32_t> from,
                                   PlaneView<uint32_t> to) {
  using namespace cpu;
  for_each_strip(from.size.height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(gradient_strip)(from, to, top, bottom);
  });
}

wavebrook::Status wavebrook::cpu_match_stereo(Stream& /*stream*/, const StereoJob& job,
                                              Buffer& /*scratch*/) {
  using namespace cpu;
  for_each_strip(job.left.size.height, 2 * job.settings.window.height, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(match_pair_strip)(job, top, bottom);
  });
  return {};
}
#endif
