#include "kernels/haar/haar.h"

namespace wavebrook {
namespace {

void split(int16_t& low, int16_t& high) {
  high = static_cast<int16_t>(high - low);
  low = static_cast<int16_t>(low + ((high + 1) >> 1));
}

void join(int16_t& low, int16_t& high) {
  low = static_cast<int16_t>(low - ((high + 1) >> 1));
  high = static_cast<int16_t>(high + low);
}

}  // namespace

void reference_haar_split(Stream& /*stream*/, const HaarLevel& level) {
  const Size size = level.whole.size;
  for_each_position(level.bands[0].size, [&](int x, int y) {
    int16_t cell[4];
    for (int i = 0; i < 4; ++i) {
      cell[i] = level.whole.row(
          std::min(2 * y + i / 2, size.height - 1))[std::min(2 * x + i % 2, size.width - 1)];
    }
    split(cell[0], cell[1]);
    split(cell[2], cell[3]);
    split(cell[0], cell[2]);
    split(cell[1], cell[3]);
    for (int i = 0; i < 4; ++i) level.bands[i].row(y)[x] = cell[i];
  });
}

void reference_haar_join(Stream& /*stream*/, const HaarLevel& level) {
  for_each_position(level.whole.size, [&](int x, int y) {
    int16_t cell[4];
    for (int i = 0; i < 4; ++i) cell[i] = level.bands[i].row(y / 2)[x / 2];
    join(cell[0], cell[2]);
    join(cell[1], cell[3]);
    join(cell[0], cell[1]);
    join(cell[2], cell[3]);
    level.whole.row(y)[x] = cell[y % 2 * 2 + x % 2];
  });
}

}  // namespace wavebrook
