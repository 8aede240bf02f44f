#include "kernels/runtime/plane.h"
#include "kernels/sparsity/sparsity.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook {

void reference_count_coefficients(Stream& stream, const sparsity::Job& job) {
  using namespace sparsity;
  const PictureFormat format{{kTileSide, kTileSide}, Chroma::k420, job.picture.format.bit_depth};
  const Sampling sampling(job.picture.format);
  Picture alone;
  static_cast<void>(alone.reshape(stream, format, Memory::kHost));
  *job.result = {};
  for (int w = 0; w < kCount; ++w) {
    const auto coefficients =
        Coefficients::create(stream, {format, {kCompared[w], kCompared[w], kDepth}, {1, 1}},
                             Magnitude::kLong)
            .value();
    const auto transform = WaveletTransform::create(*coefficients).value();
    for (int number = 0; number < sampling.count(); ++number) {
      const Tile tile = sampling[number];
      for_each_position(format.size, [&](int x, int y) {
        alone.view().set_sample(
            0, x, y, plane_of(job.picture, tile.component).clamped(tile.left + x, tile.top + y));
      });
      transform->analyse(alone.view());
      const Block& block = coefficients->blocks_of(0)[0];
      for (uint32_t i = block.dc_count; i < block.count; ++i) {
        const uint32_t magnitude = std::abs(coefficients->values()[block.start + i]);
        if (magnitude == 0) continue;
        const int octave = static_cast<int>(std::bit_width(magnitude)) - 1;
        const int entry = job.matrices[w][coefficients->tables().bands[block.shape + i]];
        ++job.result->counts[w][4 * octave + (4 * magnitude >> octave) % 4 + entry];
      }
    }
  }
}

}  // namespace wavebrook
