#include <array>

#include "kernels/median/median.h"

namespace wavebrook {

void reference_median_window(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to, int side,
                             int channels) {
  const int count = side * side;
  const int pixels = from.size.width / channels;
  for_each_position_in_parallel(from.size, [&](int x, int y) {
    std::array<int, kMaxMedianSide * kMaxMedianSide> window{};
    for_each_position({side, side}, [&](int i, int j) {
      const int pixel = std::clamp(x / channels + i - side / 2, 0, pixels - 1);
      window[j * side + i] = from.clamped(pixel * channels + x % channels, y + j - side / 2);
    });
    std::nth_element(window.begin(), window.begin() + count / 2, window.begin() + count);
    to.set_sample(x, y, window[count / 2]);
  });
}

}  // namespace wavebrook
