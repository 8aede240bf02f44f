#include "examples/first_kernel/sharpen.h"

void wavebrook::reference_sharpen(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to) {
  for_each_position(from.size, [&](int x, int y) {
    const int beside = from.clamped(x - 1, y) + from.clamped(x + 1, y) + from.clamped(x, y - 1) +
                       from.clamped(x, y + 1);
    to.set_sample(x, y, std::clamp(5 * from.clamped(x, y) - beside, 0, (1 << to.bit_depth) - 1));
  });
}
