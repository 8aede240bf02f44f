#include "kernels/convert/colour.h"

namespace wavebrook {
namespace {

// Gives the shares of red and of blue in luma.
std::pair<double, double> luma_weights(ColourMatrix matrix) {
  switch (matrix) {
    case ColourMatrix::kBt601:
      return {0.299, 0.114};
    case ColourMatrix::kBt2020:
      return {0.2627, 0.0593};
    case ColourMatrix::kFcc:
      return {0.30, 0.11};
    case ColourMatrix::kSmpte240:
      return {0.212, 0.087};
    default:
      return {0.2126, 0.0722};
  }
}

}  // namespace

MatrixPair matrices_of(ColourMatrix matrix) {
  constexpr Matrix kUnit = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  if (matrix == ColourMatrix::kIdentity) return {kUnit, kUnit};
  if (matrix == ColourMatrix::kYCgCo)
    return {{{{0.5, 0.25, 0.25}, {0.5, -0.25, -0.25}, {0, -0.5, 0.5}}},
            {{{1, 1, 0}, {1, -1, -1}, {1, -1, 1}}}};
  const auto [red, blue] = luma_weights(matrix);
  const double green = 1 - red - blue;
  const double cb = 2 * (1 - blue);
  const double cr = 2 * (1 - red);
  return {{{{green, blue, red}, {-green / cb, 0.5, -red / cb}, {-green / cr, -blue / cr, 0.5}}},
          {{{1, -blue * cb / green, -red * cr / green}, {1, cb, 0}, {1, 0, cr}}}};
}

Levels::Levels(Encoding encoding, int bit_depth, int component) {
  const bool is_chroma = component > 0 && encoding.matrix != ColourMatrix::kIdentity;
  const bool is_wide = is_chroma && encoding.matrix != ColourMatrix::kYCgCo;
  const int unit = 1 << (bit_depth - 8);
  const int black = encoding.is_full_range ? 0 : 16;
  zero = unit * (is_chroma ? 128 : black);
  span = unit * (is_wide ? 224 : 219);
  if (encoding.is_full_range) span = 256 * unit - 1;
}

}  // namespace wavebrook
