#include "kernels/slices/decode/unpacker.h"

namespace wavebrook {

Result<std::unique_ptr<SliceUnpacker>> SliceUnpacker::create(Coefficients& coefficients) {
  auto unpacker = slice_unpacker(coefficients.stream(), coefficients);
  WB_TRY(unpacker->prepare());
  return unpacker;
}

}  // namespace wavebrook
