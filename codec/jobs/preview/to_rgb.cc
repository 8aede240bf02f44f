#include "codec/jobs/preview/to_rgb.h"

#include <array>
#include <cmath>

#include "kernels/runtime/cpu/strips_cpu.h"

namespace wavebrook::preview {
namespace {

// Weights of the three samples, and a constant.
using Mix = std::array<float, 4>;
using Mixes = std::array<Mix, 3>;

// For luma from 0 to 1, and chroma around 0.
Mixes matrix_of(ColourMatrix matrix) {
  if (matrix == ColourMatrix::kIdentity) return {{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
  if (matrix == ColourMatrix::kYCgCo) return {{{1, -1, 1}, {1, 1, 0}, {1, -1, -1}}};
  const float red = matrix == ColourMatrix::kBt601   ? 0.299F
                    : matrix == ColourMatrix::kBt709 ? 0.2126F
                                                     : 0.2627F;
  const float blue = matrix == ColourMatrix::kBt601   ? 0.114F
                     : matrix == ColourMatrix::kBt709 ? 0.0722F
                                                      : 0.0593F;
  const float green = 1 - red - blue;
  return {{{1, 0, 2 * (1 - red)},
           {1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green},
           {1, 2 * (1 - blue), 0}}};
}

Mixes mixes_for(const VideoFormat& video, int bit_depth) {
  const float unit = std::ldexp(1.0F, bit_depth - 8);
  Mixes mixes = matrix_of(video.colour.matrix);
  for (Mix& mix : mixes) {
    mix[3] = 0.5F;
    for (int c = 0; c < kComponents; ++c) {
      const bool is_chroma = c > 0 && video.colour.matrix != ColourMatrix::kIdentity;
      mix[c] *= 255 / (video.is_full_range ? 256 * unit - 1 : unit * (is_chroma ? 224 : 219));
      mix[3] -= mix[c] * unit * (is_chroma ? 128 : video.is_full_range ? 0 : 16);
    }
  }
  return mixes;
}

template <class Sample>
void convert_strip(const PictureView& picture, Mixes mixes, PlaneView<uint32_t> to, int top,
                   int bottom) {
  const int width = to.size.width;
  const int shift = picture.format.chroma == Chroma::k444 ? 0 : 1;
  std::vector<Sample> widened[2] = {std::vector<Sample>(width + 1), std::vector<Sample>(width + 1)};
  for (int y = top; y < bottom; ++y) {
    const Sample* rows[kComponents] = {picture.plane<Sample>(0).row(y)};
    for (const int c : {1, 2}) {
      const Sample* narrow = rows[c] =
          picture.plane<Sample>(c).row(picture.format.chroma == Chroma::k420 ? y / 2 : y);
      if (shift == 0) continue;
      Sample* wide = widened[c - 1].data();
      for (int x = 0; x < divide_up(width, 2); ++x) wide[2 * x] = wide[2 * x + 1] = narrow[x];
      rows[c] = wide;
    }
    uint32_t* pixels = to.row(y);
    for (int x = 0; x < width; ++x) {
      const auto level = [&](const Mix& mix) {
        return std::clamp(static_cast<int>(mix[0] * rows[0][x] + mix[1] * rows[1][x] +
                                           mix[2] * rows[2][x] + mix[3]),
                          0, 255);
      };
      pixels[x] = level(mixes[0]) | level(mixes[1]) << 8 | level(mixes[2]) << 16;
    }
  }
}

}  // namespace

void to_rgb(const PictureView& picture, const VideoFormat& video, const AnyPlane& to) {
  const Mixes mixes = mixes_for(video, picture.format.bit_depth);
  cpu::for_each_strip(to.size.height, 16, [&](int top, int bottom) {
    with_sample_type(picture.format, [&]<class Sample>(Sample /*zero*/) {
      convert_strip<Sample>(picture, mixes, to.as<uint32_t>(), top, bottom);
    });
  });
}

}  // namespace wavebrook::preview
