#include "kernels/convert/convert.h"

#include <cmath>

#include "kernels/convert/strided.h"

namespace wavebrook {
namespace {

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

// The chroma of 4:1:1 is to that of 4:2:2 as that is to 4:4:4, in a picture of half the width.
void resample_411(Stream& stream, const Image& from, const Image& to, Resampling resampling) {
  const auto half_of = [](const Image& image) {
    PictureView half = image.as_picture();
    half.format.size.width = divide_up(image.size.width, 2);
    half.format.chroma = image.layout.is_411 ? Chroma::k422 : Chroma::k444;
    return half;
  };
  Remix remix{half_of(from), half_of(to), 1, kComponents};
  set_weights(remix, {});
  for (int i = 0; i < 2; ++i) {
    remix.across[i] = resampler_for(from.layout.is_411, to.layout.is_411, 0, false, resampling);
    remix.down[i] = resampler_for(false, false, 0, false, resampling);
  }
  remix_planes(stream, remix);
  copy_plane(stream, plane_of(from.as_picture(), 0), plane_of(to.as_picture(), 0));
}

// Big-endian samples can be copied only as pairs of bytes.
StridedArray alpha_of(const Image& image, bool as_bytes) {
  const ComponentPlace place = image.layout.alpha;
  const int bytes = image.layout.sample_bytes();
  StridedArray array{image.planes[place.plane] + place.offset,
                     bytes,
                     false,
                     image.size,
                     1,
                     image.strides[place.plane],
                     place.step,
                     1};
  if (as_bytes) std::swap(array.element_bytes, array.channels);
  if (!image.layout.is_big_endian) return array;
  array.data += bytes - 1;
  array.channel_step = -1;
  return array;
}

void copy_alpha(Stream& stream, const Image& from, const Image& to) {
  const bool as_bytes = from.layout.is_big_endian || to.layout.is_big_endian;
  copy_strided(stream, alpha_of(from, as_bytes), alpha_of(to, as_bytes));
}

// Takes the first plane of a picture for alpha.
Image as_alpha(const Picture& picture) {
  return Image::of(picture.view()).with_alpha(plane_of(picture.view(), 0));
}

}  // namespace

Status Converter::convert(const Image& from, const Image& to, const Conversion& how) {
  if (from.is_picture() && to.is_picture() && from.format() == to.format() && how.keeps_colours()) {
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
  if (from.layout.is_411 || to.layout.is_411) return convert_411(from, to, how);
  const bool has_alpha = from.layout.has_alpha();
  if (has_alpha) {
    WB_TRY(
        alpha_.reshape(stream_, {from.size, Chroma::k420, from.layout.bit_depth}, Memory::kDevice));
    copy_alpha(stream_, from, as_alpha(alpha_));
  }
  const bool ends_premultiplied = how.is_to_premultiplied || !to.layout.has_alpha();
  const bool weighs = has_alpha && how.is_from_premultiplied != ends_premultiplied;
  WB_TRY(convert_colours(from.without_alpha(), to.without_alpha(), how, weighs));
  return to.layout.has_alpha() ? write_alpha(to, !has_alpha) : Status();
}

Status Converter::convert_411(const Image& from, const Image& to, const Conversion& how) {
  const Image& narrow = from.layout.is_411 ? from : to;
  const Image& other = from.layout.is_411 ? to : from;
  if (other.is_picture() && other.format() == narrow.format() && how.keeps_colours()) {
    resample_411(stream_, from, to, how.resampling);
    return {};
  }
  Picture& scratch = from.layout.is_411 ? widened_ : to_narrow_;
  WB_TRY(scratch.reshape(stream_, narrow.format(), Memory::kDevice));
  const Image wide = Image::of(scratch.view());
  if (from.layout.is_411) resample_411(stream_, from, wide, how.resampling);
  if (from.layout.is_411) return convert_on_device(wide, to, how);
  WB_TRY(convert_on_device(from, wide, how));
  resample_411(stream_, wide, to, how.resampling);
  return {};
}

Status Converter::convert_colours(const Image& from, const Image& to, const Conversion& how,
                                  bool weighs_by_alpha) {
  const bool maps = how.light.has_value();
  // Mapping gives the wanted encoding too, but RGB cannot be subsampled.
  Conversion remixing = how;
  const bool needs_chroma = from.layout.chroma != Chroma::k444 && how.to.matrix == kRgb.matrix;
  if (maps) remixing.from = needs_chroma ? Encoding() : how.to;
  const bool remixes = from.format() != to.format() || remixing.from != remixing.to;
  const auto is_usable = [&](const Image& image) {
    return image.layout.is_planar() && (!maps || image.has_aligned_rows());
  };
  const bool packs = !is_usable(to);
  const bool goes_on = maps || remixes || packs;
  const auto target = [&](Picture& scratch, const Image& like,
                          bool is_last) -> Result<PictureView> {
    if (is_last) return to.as_picture();
    WB_TRY(scratch.reshape(stream_, like.format(), Memory::kDevice));
    return PictureView(scratch.view());
  };

  PictureView planes = from.as_picture();
  if (!is_usable(from) || weighs_by_alpha || !goes_on) {
    planes = WB_TRY(target(unpacked_, from, !goes_on));
    unpack_image(stream_, from, planes);
  }
  if (weighs_by_alpha) WB_TRY(weigh(planes, how));
  if (maps) {
    const PictureView mapped = WB_TRY(target(mapped_, from, !remixes && !packs));
    WB_TRY(tone_mapper_.map(planes, how.from, how.light.value(), mapped, remixing.from,
                            how.has_fields));
    planes = mapped;
  }
  if (remixes) {
    const PictureView remixed = WB_TRY(target(remixed_, to, !packs));
    remix_picture(stream_, planes, remixed, remixing);
    planes = remixed;
  }
  if (packs) pack_image(stream_, planes, to);
  return {};
}

Status Converter::weigh(const PictureView& planes, const Conversion& how) {
  const PictureFormat& format = planes.format;
  PictureView alpha = alpha_.view();
  alpha.format.chroma = Chroma::k444;
  std::ranges::fill(alpha.planes, alpha_.view().planes[0]);
  std::ranges::fill(alpha.strides, alpha_.view().strides[0]);
  if (format.chroma != Chroma::k444) {
    WB_TRY(subsampled_alpha_.reshape(stream_, format, Memory::kDevice));
    remix_picture(stream_, alpha, subsampled_alpha_.view(),
                  {kRgb, kRgb, how.siting, how.has_fields});
    alpha = subsampled_alpha_.view();
  }
  for (int c = 0; c < kComponents; ++c) {
    weigh_by_alpha(stream_,
                   {plane_of(planes, c), plane_of(alpha, c),
                    Levels(how.from, format.bit_depth, c).zero, how.is_from_premultiplied});
  }
  return {};
}

Status Converter::write_alpha(const Image& to, bool is_opaque) {
  const int bit_depth = to.layout.bit_depth;
  if (is_opaque) {
    // Packing has filled an alpha that lies among the colours.
    if (to.layout.alpha.plane != kAlphaPlane) return {};
    constexpr uint16_t kPeaks[] = {0xFF,   0x1FF,  0x3FF,  0x7FF, 0xFFF,
                                   0x1FFF, 0x3FFF, 0x7FFF, 0xFFFF};
    if (opaque_.size() == 0) opaque_ = WB_TRY(stream_.upload<uint16_t>(kPeaks));
    // An alpha without a step or a stride repeats one sample everywhere.
    Image constant{PixelLayout::planar(Chroma::k444, bit_depth), to.size};
    constant.planes[0] = opaque_.data() + (bit_depth - 8) * sizeof(uint16_t);
    copy_alpha(stream_, constant, to);
    return {};
  }
  const bool rescales = alpha_.view().format.bit_depth != bit_depth;
  if (rescales) {
    WB_TRY(rescaled_alpha_.reshape(stream_, {to.size, Chroma::k420, bit_depth}, Memory::kDevice));
    remix_picture(stream_, alpha_.view(), rescaled_alpha_.view(), {kRgb, kRgb});
  }
  copy_alpha(stream_, as_alpha(rescales ? rescaled_alpha_ : alpha_), to);
  return {};
}

// A copy engine takes no negative stride, so such a plane stays upside down.
Result<Image> Converter::upload(const Image& from) {
  const auto flip_like_source = [&](Image image) {
    for (int plane = 0; plane < kMaxPlanes; ++plane) {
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
