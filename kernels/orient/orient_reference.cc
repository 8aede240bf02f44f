#include "kernels/orient/orient.h"

namespace wavebrook {

void reference_orient(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to,
                      Orientation how) {
  for_each_position_in_parallel(to.size, [&](int x, int y) {
    const int across = how.flips_across ? to.size.width - 1 - x : x;
    const int down = how.flips_down ? to.size.height - 1 - y : y;
    to.set_sample(x, y, how.transposes ? from.sample(down, across) : from.sample(across, down));
  });
}

}  // namespace wavebrook
