#include "codec/media/pixel_format.h"

#include <algorithm>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

constexpr int kDepths = 5;  // The depths go from 8 to 16 bits, in steps of 2.
constexpr AVPixelFormat kFormats[][kDepths] = {
    {AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV444P14,
     AV_PIX_FMT_YUV444P16},
    {AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV422P14,
     AV_PIX_FMT_YUV422P16},
    {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV420P14,
     AV_PIX_FMT_YUV420P16}};
constexpr AVPixelFormat kRgbFormats[kDepths] = {
    AV_PIX_FMT_GBRP, AV_PIX_FMT_GBRP10, AV_PIX_FMT_GBRP12, AV_PIX_FMT_GBRP14, AV_PIX_FMT_GBRP16};

// Palettes always have room for alpha. It counts only if a pixel uses it.
bool uses_transparent_entry(const AVFrame& frame) {
  const auto* palette = reinterpret_cast<const uint32_t*>(frame.data[1]);
  for (int y = 0; y < frame.height; ++y) {
    const std::span row(frame.data[0] + std::ptrdiff_t{y} * frame.linesize[0], frame.width);
    if (std::any_of(row.begin(), row.end(), [&](uint8_t i) { return palette[i] >> 24 != 0xFF; }))
      return true;
  }
  return false;
}

std::string_view unkept_in(AVPixelFormat format, bool is_rgb) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  if ((layout.flags & AV_PIX_FMT_FLAG_PAL) != 0) return "its palette";
  if ((layout.flags & AV_PIX_FMT_FLAG_BAYER) != 0) return "its sensor's mosaic";
  if ((layout.flags & AV_PIX_FMT_FLAG_FLOAT) != 0 || layout.comp[0].depth > 16) return "precision";
  if (std::string_view(layout.name).starts_with("xyz")) return "its XYZ values";
  const bool is_readable = layout_of(format) || sws_isSupportedInput(format) != 0;
  if ((is_rgb && layout.comp[0].depth < 8) || !is_readable) return "the packing of its bits";
  return (layout.flags & AV_PIX_FMT_FLAG_ALPHA) != 0 ? SampleTraits::kAlpha : "";
}

SampleTraits traits_of(int format, Size size) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  const bool is_rgb = (layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0 ||
                      std::string_view(layout.name).starts_with("xyz");
  return {.name = layout.name,
          .size = size,
          .chroma_shift_across = layout.log2_chroma_w,
          .chroma_shift_down = layout.log2_chroma_h,
          .bit_depth = std::max(layout.comp[0].depth, 8),
          .is_rgb = is_rgb,
          .is_grey = !is_rgb && layout.nb_components < kComponents,
          .has_alpha = (layout.flags & AV_PIX_FMT_FLAG_ALPHA) != 0,
          .unkept = unkept_in(static_cast<AVPixelFormat>(format), is_rgb)};
}

}  // namespace

SampleTraits traits_of(const AVFrame& frame) {
  SampleTraits traits = traits_of(frame.format, {frame.width, frame.height});
  if (frame.format == AV_PIX_FMT_PAL8) traits.has_alpha = uses_transparent_entry(frame);
  return traits;
}

std::optional<SampleTraits> traits_of(const std::string& name, Size size) {
  const AVPixelFormat format = av_get_pix_fmt(name.c_str());
  return format != AV_PIX_FMT_NONE ? std::optional(traits_of(format, size)) : std::nullopt;
}

int pixel_format_of(const PictureFormat& format) {
  return kFormats[static_cast<int>(format.chroma)][(format.bit_depth - 8) / 2];
}

int pixel_format_named(const std::string& name) { return av_get_pix_fmt(name.c_str()); }

std::optional<PixelLayout> layout_of(int format) {
  constexpr uint64_t kPlainFlags =
      AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
  if (format == AV_PIX_FMT_YUV411P || format == AV_PIX_FMT_YUVJ411P) {
    PixelLayout layout = PixelLayout::planar(Chroma::k422, 8);
    layout.is_411 = true;
    return layout;
  }
  const AVPixFmtDescriptor* known = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  if (known == nullptr || (known->flags & ~kPlainFlags) != 0) return std::nullopt;
  const bool has_our_chroma = known->nb_components >= kComponents && known->log2_chroma_w <= 1 &&
                              known->log2_chroma_h <= known->log2_chroma_w;
  if (!has_our_chroma || std::string_view(known->name).starts_with("xyz")) return std::nullopt;
  PixelLayout layout{.chroma = static_cast<Chroma>(known->log2_chroma_w + known->log2_chroma_h),
                     .bit_depth = known->comp[0].depth,
                     .is_rgb = (known->flags & AV_PIX_FMT_FLAG_RGB) != 0,
                     .shift = known->comp[0].shift,
                     .is_big_endian = (known->flags & AV_PIX_FMT_FLAG_BE) != 0};
  for (int c = 0; c < kComponents; ++c) {
    const AVComponentDescriptor& component = known->comp[layout.is_rgb ? (c + 1) % kComponents : c];
    if (component.depth != layout.bit_depth || component.shift != layout.shift) return std::nullopt;
    layout.places[c] = {component.plane, component.offset, component.step};
  }
  if (known->nb_components > kComponents && (known->flags & AV_PIX_FMT_FLAG_ALPHA) != 0) {
    const AVComponentDescriptor& alpha = known->comp[kComponents];
    if (alpha.depth != layout.bit_depth || alpha.shift != 0) return std::nullopt;
    layout.alpha = {alpha.plane, alpha.offset, alpha.step};
  }
  const bool is_rare =
      layout.bit_depth < 8 || layout.bit_depth > 16 || (layout.is_big_endian && layout.shift > 0);
  return is_rare ? std::nullopt : std::optional(layout);
}

std::optional<Image> image_of(const AVFrame& frame) {
  const std::optional<PixelLayout> layout = layout_of(frame.format);
  if (!layout) return std::nullopt;
  Image image{*layout, {frame.width, frame.height}};
  for (int plane = 0; plane < kMaxPlanes; ++plane) {
    image.planes[plane] = frame.data[plane];
    image.strides[plane] = frame.linesize[plane];
    const auto row_starts = reinterpret_cast<uintptr_t>(frame.data[plane]) | frame.linesize[plane];
    if (row_starts % layout->sample_bytes() != 0) return std::nullopt;
  }
  return image;
}

PixelFormat PixelFormat::of(int format) {
  return {av_get_pix_fmt_name(static_cast<AVPixelFormat>(format)), format,
          layout_of(format).value()};
}

bool PixelFormat::is_writable(int format) {
  const std::optional<PixelLayout> layout = layout_of(format);
  return layout && layout->bit_depth % 2 == 0 && !layout->is_411;
}

PixelFormat PixelFormat::packed_rgb(int bit_depth, bool has_alpha) {
  if (has_alpha) return of(bit_depth > 8 ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA);
  return of(bit_depth > 8 ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24);
}

Result<PixelFormat> PixelFormat::parse(const std::string& name) {
  if (name == "v210") return PixelFormat{name, AV_PIX_FMT_NONE, PixelLayout::v210()};
  const AVPixelFormat format = av_get_pix_fmt(name.c_str());
  if (is_writable(format) && !name.starts_with("yuvj")) return of(format);
  return bad_usage(
      "cannot write pixel format \"{}\": use one such as yuv422p10, v210, uyvy422, yuyv422, nv12, "
      "p010, p210, rgb24, bgra, rgb48 or gbrp10",
      name);
}

AvFrame frame_over(const PictureView& picture, ColourMatrix matrix) {
  const bool is_rgb = matrix == ColourMatrix::kIdentity && picture.format.chroma == Chroma::k444;
  return frame_over(Image::of(picture), is_rgb ? kRgbFormats[(picture.format.bit_depth - 8) / 2]
                                               : pixel_format_of(picture.format));
}

AvFrame frame_over(const Image& image, const AVFrame& labels) {
  return frame_over(image, labels.format);
}

AvFrame frame_without_samples(int format, Size size) {
  AvFrame frame = make_frame();
  frame->format = format;
  frame->width = size.width;
  frame->height = size.height;
  return frame;
}

bool has_samples(const AVFrame& frame) { return frame.data[0] != nullptr; }

AvFrame frame_over(const Image& image, int format) {
  AvFrame frame = frame_without_samples(format, image.size);
  for (int plane = 0; plane < kMaxPlanes && image.plane_bytes(plane).area() > 0; ++plane) {
    frame->data[plane] = image.planes[plane];
    frame->linesize[plane] = static_cast<int>(image.strides[plane]);
  }
  return frame;
}

}  // namespace wavebrook::media
