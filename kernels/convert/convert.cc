#include "kernels/convert/convert.h"

#include <array>
#include <cmath>

namespace wavebrook {
namespace {

using Matrix = std::array<std::array<double, kComponents>, kComponents>;

// Luma and RGB run from 0 to 1, and chroma lies around 0. RGB is in the order green, blue, red.
struct MatrixPair {
  Matrix from_rgb, to_rgb;
};

MatrixPair matrices_of(ColourMatrix matrix) {
  constexpr Matrix kUnit = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  if (matrix == ColourMatrix::kIdentity) return {kUnit, kUnit};
  if (matrix == ColourMatrix::kYCgCo)
    return {{{{0.5, 0.25, 0.25}, {0.5, -0.25, -0.25}, {0, -0.5, 0.5}}},
            {{{1, 1, 0}, {1, -1, -1}, {1, -1, 1}}}};
  const auto [red, blue] = matrix == ColourMatrix::kBt601   ? std::pair{0.299, 0.114}
                           : matrix == ColourMatrix::kBt709 ? std::pair{0.2126, 0.0722}
                                                            : std::pair{0.2627, 0.0593};
  const double green = 1 - red - blue;
  const double cb = 2 * (1 - blue);
  const double cr = 2 * (1 - red);
  return {{{{green, blue, red}, {-green / cb, 0.5, -red / cb}, {-green / cr, -blue / cr, 0.5}}},
          {{{1, -blue * cb / green, -red * cr / green}, {1, cb, 0}, {1, 0, cr}}}};
}

// A sample is zero + span * its value, as in ITU-T H.273.
struct Levels {
  Levels(Encoding encoding, int bit_depth, int component) {
    const bool is_chroma = component > 0 && encoding.matrix != ColourMatrix::kIdentity;
    const int unit = 1 << (bit_depth - 8);
    zero = unit * (is_chroma ? 128 : encoding.is_full_range ? 0 : 16);
    const bool is_wide = is_chroma && encoding.matrix != ColourMatrix::kYCgCo;
    span = encoding.is_full_range ? 256 * unit - 1 : unit * (is_wide ? 224 : 219);
  }

  int zero, span;
};

void set_weights(Remix& remix, const Conversion& how) {
  const int from_depth = remix.from.format.bit_depth;
  const int to_depth = remix.to.format.bit_depth;
  const bool is_same = how.from.matrix == how.to.matrix;
  const Matrix to_rgb = matrices_of(is_same ? ColourMatrix::kIdentity : how.from.matrix).to_rgb;
  const Matrix from_rgb = matrices_of(is_same ? ColourMatrix::kIdentity : how.to.matrix).from_rgb;
  for (int c = 0; c < kComponents; ++c) {
    const Levels output(how.to, to_depth, c);
    remix.biases[c] = (2 * int64_t{output.zero} + 1) << (remix.shift() - 1);
    for (int k = 0; k < kComponents; ++k) {
      const Levels input(how.from, from_depth, k);
      double gain = 0;
      for (int i = 0; i < kComponents; ++i) gain += from_rgb[c][i] * to_rgb[i][k];
      remix.weights[c][k] = static_cast<int>(std::lround(
          std::ldexp(gain * output.span / input.span, Remix::kWeightBits + from_depth - to_depth)));
      remix.biases[c] -=
          (int64_t{input.zero} << (Remix::kWorkingBits - from_depth)) * remix.weights[c][k];
    }
  }
}

double catmull_rom(double distance) {
  const double x = std::abs(distance);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

// `site` is in halves of a luma sample, within the frame.
Resampler resampler_for(bool is_from_subsampled, bool is_to_subsampled, int site, bool has_fields,
                        Resampling resampling) {
  Resampler filter{is_from_subsampled && !is_to_subsampled,
                   is_to_subsampled && !is_from_subsampled};
  const bool resamples = filter.widens != filter.narrows;
  const bool filters = resamples && resampling == Resampling::kSmooth;
  filter.fields = resamples && has_fields ? 2 : 1;
  if (filters) {
    filter.first = filter.widens != 0 ? -2 : -3;
    filter.count = filter.widens != 0 ? Resampler::kWideningTaps : Resampler::kMaxTaps;
  }
  for (int field = 0; field < 2; ++field) {
    // A field's rows lie twice as far apart, and the bottom one's chroma a row of the frame lower.
    const double chroma_at = has_fields ? (site + 2 * field) / 4.0 : site / 2.0;
    for (int parity = 0; parity < 2; ++parity) {
      for (int i = 0; i < filter.count; ++i) {
        const int input = filter.first + i;
        const double tap = !filters             ? 1
                           : filter.widens != 0 ? catmull_rom(input - (parity - chroma_at) / 2)
                                                : catmull_rom((input - chroma_at) / 2) / 2;
        filter.taps[field][parity][i] = static_cast<int>(std::ldexp(tap, Resampler::kTapBits));
      }
    }
  }
  return filter;
}

void remix_picture(Stream& stream, const PictureView& from, const PictureView& to,
                   const Conversion& how) {
  Remix remix{from, to};
  set_weights(remix, how);
  // Each field needs a row of chroma.
  const bool has_fields = how.has_fields && from.format.size.height > 2;
  for (remix.first_output = 0; remix.first_output < kComponents;
       remix.first_output = remix.end_output) {
    const Chroma output = remix.first_output == 0 ? Chroma::k444 : to.format.chroma;
    remix.end_output = output == to.format.chroma ? kComponents : 1;
    for (int i = 0; i < 2; ++i) {
      const Chroma input = i == 0 ? Chroma::k444 : from.format.chroma;
      remix.across[i] = resampler_for(input != Chroma::k444, output != Chroma::k444,
                                      how.siting.across, false, how.resampling);
      remix.down[i] = resampler_for(input == Chroma::k420, output == Chroma::k420, how.siting.down,
                                    has_fields, how.resampling);
    }
    remix_planes(stream, remix);
  }
}

bool keeps_samples(const Image& from, const Image& to, const Conversion& how) {
  return from.format() == to.format() && how.from == how.to;
}

}  // namespace

Status Converter::convert(const Image& from, const Image& to, const Conversion& how) {
  if (from.is_picture() && to.is_picture() && keeps_samples(from, to, how)) {
    copy_image(stream_, from, to);
    return {};
  }
  const Image source =
      stream_.is_remote(from.memory, Memory::kDevice) ? WB_TRY(upload(from)) : from;
  if (!stream_.is_remote(Memory::kDevice, to.memory)) return convert_on_device(source, to, how);
  const Image target = WB_TRY(device_image_like(to, to_download_));
  WB_TRY(convert_on_device(source, target, how));
  copy_image(stream_, target, to);
  return {};
}

Status Converter::convert_on_device(const Image& from, const Image& to, const Conversion& how) {
  const bool remixes = !keeps_samples(from, to, how);
  const bool packs = !to.layout.is_planar();
  PictureView planes = from.as_picture();
  if (!from.layout.is_planar() || (!remixes && !packs)) {
    if (remixes || packs) WB_TRY(unpacked_.reshape(stream_, from.format(), Memory::kDevice));
    planes = remixes || packs ? unpacked_.view() : to.as_picture();
    unpack_image(stream_, from, planes);
  }
  if (remixes) {
    if (packs) WB_TRY(remixed_.reshape(stream_, to.format(), Memory::kDevice));
    const PictureView target = packs ? remixed_.view() : to.as_picture();
    remix_picture(stream_, std::exchange(planes, target), target, how);
  }
  if (packs) pack_image(stream_, planes, to);
  return {};
}

// A copy engine takes no negative stride, so such a plane stays upside down.
Result<Image> Converter::upload(const Image& from) {
  const auto flip_like_source = [&](Image image) {
    for (int plane = 0; plane < kComponents; ++plane) {
      if (from.strides[plane] >= 0) continue;
      image.planes[plane] += image.strides[plane] * (image.plane_bytes(plane).height - 1);
      image.strides[plane] = -image.strides[plane];
    }
    return image;
  };
  const Image copy = WB_TRY(device_image_like(from, uploaded_));
  copy_image(stream_, flip_like_source(from), copy);
  return flip_like_source(copy);
}

Result<Image> Converter::device_image_like(const Image& image, Buffer& buffer) {
  const auto at = [&](uint8_t* data) {
    return Image::packed_at(data, image.layout, image.size, Memory::kDevice);
  };
  WB_TRY(stream_.reserve(buffer, at(nullptr).bytes(), Memory::kDevice));
  return at(buffer.data());
}

}  // namespace wavebrook
