// FFmpeg's decoder (5.1 to 9) misreads some conformant Dirac, mostly without a word. These rules
// keep ours exact there, with those of VC-2, and with SafeRange in the motion search. We also never
// write the zero-residual flag, custom weights, global motion or the first block preset.
#pragma once

#include "codec/vc2/ffmpeg_rules.h"
#include "kernels/prediction/field.h"

namespace wavebrook::dirac::ffmpeg {

// In FFmpeg, blocks too far beyond the right edge spill into the next row.
constexpr bool takes_blocks(const BlockGrid& grid) {
  const BlockAxis& axis = grid.across;
  return axis.blocks * axis.separation + axis.overlap() / 2 <= axis.samples + 32;
}

// FFmpeg refuses even one codeblock in a band that only padding has brought to one sample.
constexpr bool takes_codeblocks(Size luma, int depth) {
  return std::min(luma.width, luma.height) >> depth > 0;
}

// The scratch rows in which FFmpeg interpolates at an edge overlap in a narrow picture.
constexpr int finest_precision(Size luma) {
  if (luma.width >= 352) return 2;
  return luma.width >= 80 ? 1 : 0;
}

// At 8 bits, FFmpeg's SIMD adds two coefficients and a rounding term in 16 bits. A residual of full
// contrast can exceed the limit at depth 4. Up to kMaxNarrowIndex, a level of 1 stays within it.
inline constexpr int kMaxNarrowCoefficient = (INT16_MAX - 16) / 2;
inline constexpr int kMaxNarrowIndex = 53;

// The Fidelity wavelet outgrows FFmpeg's 16 bits, and lossless coefficients cannot be limited. The
// result is 0 if no depth is safe.
inline int deepest_transform(const PictureFormat& format, Wavelet wavelet, bool is_lossless) {
  const int depth = std::min(vc2::ffmpeg::deepest_transform(format),
                             is_lossless && format.bit_depth == 8 ? 3 : 4);
  return wavelet == Wavelet::kFidelity ? std::min(depth, 2) : depth;
}

}  // namespace wavebrook::dirac::ffmpeg
