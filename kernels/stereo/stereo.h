// Disparity of a rectified pair, by the sum of absolute differences over a window.
//
// A pixel is 32 bits: red, green, blue and zero. The cost of disparity d at (x, y) compares the
// left picture's window there with the right one's at (x - d, y). Both pictures repeat their edge.
//
// Each pixel of either picture takes the cheapest disparity whose partner lies inside the other,
// and the least of equals. A left pixel keeps its own if its partner's is within 1 of it. A V
// through the three costs around it then gives the fraction.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kMaxStereoWindow = 31;
inline constexpr int kDisparityUnit = 256;
inline constexpr int kDisparityLimit = (1 << 16) / kDisparityUnit;
inline constexpr int kGradientLimit = 7;

struct StereoSettings {
  Size window = {9, 9};
  int min_disparity = 0;
  int disparities = 64;
  // Compares the difference between each pixel's two neighbours in the row, clipped to the limit
  // above. That ignores differences of exposure, and stops strong edges from ruling their windows.
  bool uses_gradients = true;
  // As semi_global.h defines it, and then a 3x3 median. It has no window, gradients or volume.
  bool is_semi_global = false;
  bool fills = false;  // Gives pixels without a match the disparity of the background.

  Status check() const;
  bool operator==(const StereoSettings&) const = default;
  // Each row has the costs of all disparities of its first pixel, then of its second, and so on.
  PlaneFormat volume_format(Size picture) const {
    return {{picture.width * disparities, picture.height}, 32};
  }
  // About what semi-global matching holds in a CPU's memory.
  PlaneFormat sums_format(Size picture) const { return {volume_format(picture).size, 16}; }
};

struct StereoJob {
  StereoSettings settings;
  PlaneView<uint32_t> left, right;
  PlaneView<uint16_t> disparity;  // In units of 1/256, and at least 1. Without a match it is 0.
  PlaneView<uint32_t> volume;     // May be without data.
};

class StereoMatcher {
 public:
  StereoMatcher(Stream& stream, const StereoSettings& settings)
      : stream_(stream), settings_(settings) {}

  // Queues the work. Block matching without a volume holds only a row of costs for each thread.
  Status match(const AnyPlane& left, const AnyPlane& right, const AnyPlane& disparity,
               const AnyPlane& volume = {});

 private:
  Status match_windows(StereoJob job);

  Stream& stream_;
  StereoSettings settings_;
  Plane left_gradients_, right_gradients_, unsmoothed_, unfilled_;
  Buffer scratch_;
};

WB_OPERATION(find_gradients, void(Stream&, PlaneView<uint32_t> from, PlaneView<uint32_t> to));
WB_OPERATION(match_stereo, Status(Stream&, const StereoJob&, Buffer& scratch));

}  // namespace wavebrook
