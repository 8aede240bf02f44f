#include <array>

#include "kernels/median/median.h"

namespace wavebrook {

void reference_median(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to, int side) {
  const int count = side * side;
  for_each_position_in_parallel(from.size, [&](int x, int y) {
    std::array<int, kMaxMedianSide * kMaxMedianSide> window{};
    for_each_position({side, side}, [&](int i, int j) {
      window[j * side + i] = from.clamped(x + i - side / 2, y + j - side / 2);
    });
    std::nth_element(window.begin(), window.begin() + count / 2, window.begin() + count);
    to.set_sample(x, y, window[count / 2]);
  });
}

}  // namespace wavebrook
