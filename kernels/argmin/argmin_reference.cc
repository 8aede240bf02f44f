#include <cmath>

#include "kernels/argmin/argmin.h"

namespace wavebrook {

void reference_argmin(Stream& /*stream*/, std::span<const float> values, Minimum* result,
                      ArgminScratch* /*scratch*/) {
  Minimum least{values[0], 0};
  for (uint32_t i = 1; i < values.size(); ++i) {
    if (values[i] < least.value || (std::isnan(least.value) && !std::isnan(values[i]))) {
      least = {values[i], i};
    }
  }
  *result = least;
}

}  // namespace wavebrook
