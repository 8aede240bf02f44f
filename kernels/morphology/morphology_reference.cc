#include <vector>

#include "kernels/morphology/morphology.h"

namespace wavebrook {

void reference_morph_window(Stream& /*stream*/, const AnyPlane& from, const AnyPlane& to,
                            Morphology how) {
  const auto extreme_of = [&](auto sample_at) {
    int result = sample_at(0);
    for (int i = -how.side / 2; i <= how.side / 2; ++i) {
      result = how.dilates ? std::max(result, sample_at(i)) : std::min(result, sample_at(i));
    }
    return result;
  };
  const int width = from.size.width;
  parallel_for(from.size.height, [&](int y) {
    std::vector<int> columns(width);
    for (int x = 0; x < width; ++x) {
      columns[x] = extreme_of([&](int dy) { return from.clamped(x, y + dy); });
    }
    for (int x = 0; x < width; ++x) {
      const int first = x % how.channels, last = width - how.channels + first;
      to.set_sample(x, y, extreme_of([&](int dx) {
                      return columns[std::clamp(x + dx * how.channels, first, last)];
                    }));
    }
  });
}

}  // namespace wavebrook
