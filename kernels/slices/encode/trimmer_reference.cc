#include "kernels/slices/encode/trimmer.h"

namespace wavebrook {

void reference_trim_blocks(Stream& /*stream*/, const Coefficients& coefficients,
                           const TrimRules& rules) {
  for (const Block& block : coefficients.layout().blocks()) {
    int32_t* values = coefficients.values() + block.start;
    uint32_t kept = block.dc_count;
    int64_t worth = 0;
    int64_t most = 0;
    for (uint32_t i = block.dc_count; i < block.count; ++i) {
      worth += rules.worth(values[i], coefficients.layout().bands()[block.shape + i]);
      if (worth > most) kept = i + 1;
      most = std::max(most, worth);
    }
    std::fill(values + kept, values + block.count, 0);
  }
}

}  // namespace wavebrook
