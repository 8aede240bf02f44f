#include <cstring>

#include "kernels/convert/strided.h"

namespace wavebrook {

void reference_copy_strided(Stream& /*stream*/, const StridedArray& from, const StridedArray& to) {
  for_each_position_in_parallel(to.size, [&](int x, int y) {
    for (int channel = 0; channel < to.channels; ++channel) {
      int32_t value = 0;
      std::memcpy(&value, from.at(x, y, channel), from.element_bytes);
      if (from.is_signed && from.element_bytes == 2) value = static_cast<int16_t>(value);
      std::memcpy(to.at(x, y, channel), &value, to.element_bytes);
    }
  });
}

}  // namespace wavebrook
