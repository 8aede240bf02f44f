#include "kernels/wavelet/wavelet.h"

namespace wavebrook {

Result<std::unique_ptr<WaveletTransform>> WaveletTransform::create(Coefficients& coefficients) {
  auto result = wavelet_transform(coefficients.stream(), coefficients);
  WB_TRY(result->allocate_low_bands());
  return result;
}

Status WaveletTransform::allocate_low_bands() {
  const int finest = transform().levels();
  for (int c = 0; c < kComponents; ++c) {
    for (int level = std::max(finest - 1, 2); level <= finest; ++level) {
      const Size size = band_size(c, level);
      const size_t bytes = coefficients_.room_per_value() * low_band_stride(size) * size.height;
      low_bands_[c][level % 2] = WB_TRY(coefficients_.stream().allocate(bytes, Memory::kDevice));
    }
  }
  return {};
}

}  // namespace wavebrook
