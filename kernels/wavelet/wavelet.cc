#include "kernels/wavelet/wavelet.h"

namespace wavebrook {

Result<std::unique_ptr<WaveletTransform>> WaveletTransform::create(Coefficients& coefficients) {
  Stream& stream = coefficients.stream();
  auto result = wavelet_transform(stream, coefficients);
  const int finest = result->transform().levels();
  for (int c = 0; c < kComponents; ++c) {
    for (int level = std::max(finest - 1, 2); level <= finest; ++level) {
      const Size size = result->band_size(c, level);
      const size_t bytes = coefficients.room_per_value() * low_band_stride(size) * size.height;
      result->low_bands_[c][level % 2] = WB_TRY(stream.allocate(bytes, Memory::kDevice));
    }
  }
  return result;
}

}  // namespace wavebrook
