#include "codec/media/pixel_format.h"

#include <algorithm>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

constexpr int kDepths = 5;  // 8 to 16 bits, in steps of 2.
constexpr AVPixelFormat kFormats[][kDepths] = {
    {AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV444P14,
     AV_PIX_FMT_YUV444P16},
    {AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV422P12, AV_PIX_FMT_YUV422P14,
     AV_PIX_FMT_YUV422P16},
    {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV420P14,
     AV_PIX_FMT_YUV420P16}};
constexpr AVPixelFormat kRgbFormats[kDepths] = {
    AV_PIX_FMT_GBRP, AV_PIX_FMT_GBRP10, AV_PIX_FMT_GBRP12, AV_PIX_FMT_GBRP14, AV_PIX_FMT_GBRP16};
// The same layouts under names that also say full range.
constexpr AVPixelFormat kJpegFormats[] = {AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUVJ422P,
                                          AV_PIX_FMT_YUVJ420P};

std::optional<PictureFormat> layout_of(int format) {
  for (const Chroma chroma : {Chroma::k444, Chroma::k422, Chroma::k420}) {
    const int row = static_cast<int>(chroma);
    if (format == kJpegFormats[row]) return PictureFormat{{}, chroma, 8};
    for (int column = 0; column < kDepths; ++column) {
      if (format == kFormats[row][column]) return PictureFormat{{}, chroma, 8 + 2 * column};
    }
  }
  return std::nullopt;
}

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
          .has_alpha = (layout.flags & AV_PIX_FMT_FLAG_ALPHA) != 0};
}

}  // namespace

SampleTraits traits_of(const AVFrame& frame) {
  SampleTraits traits = traits_of(frame.format, {frame.width, frame.height});
  if (frame.format == AV_PIX_FMT_PAL8) traits.has_alpha = uses_transparent_entry(frame);
  return traits;
}

SampleTraits traits_of(const PictureFormat& format) {
  return traits_of(pixel_format_of(format), format.size);
}

int pixel_format_of(const PictureFormat& format) {
  return kFormats[static_cast<int>(format.chroma)][(format.bit_depth - 8) / 2];
}

std::string pixel_format_name(const PictureFormat& format) { return traits_of(format).name; }

Result<PictureFormat> parse_pixel_format(const std::string& name) {
  const std::optional<PictureFormat> format = layout_of(av_get_pix_fmt(name.c_str()));
  if (format && format->bit_depth != 14 && !name.starts_with("yuvj")) return *format;
  return bad_usage(
      "cannot code pixel format \"{}\": use yuv420p, yuv422p or yuv444p, alone or with 10, 12 or "
      "16 after it",
      name);
}

std::optional<PictureView> view_of(const AVFrame& frame) {
  const std::optional<PictureFormat> layout = layout_of(frame.format);
  if (!layout) return std::nullopt;
  PictureView view{.format = *layout};
  view.format.size = {frame.width, frame.height};
  for (int c = 0; c < kComponents; ++c) {
    view.planes[c] = frame.data[c];
    view.strides[c] = frame.linesize[c];
    const auto bits = reinterpret_cast<uintptr_t>(frame.data[c]) | frame.linesize[c];
    if (frame.linesize[c] < 0 || bits % layout->sample_bytes() != 0) return std::nullopt;
  }
  return view;
}

Frame frame_over(const PictureView& picture, ColourMatrix matrix) {
  Frame frame = make_frame();
  frame->format = pixel_format_of(picture.format);
  if (matrix == ColourMatrix::kIdentity && picture.format.chroma == Chroma::k444) {
    frame->format = kRgbFormats[(picture.format.bit_depth - 8) / 2];
  }
  frame->width = picture.format.size.width;
  frame->height = picture.format.size.height;
  for (int c = 0; c < kComponents; ++c) {
    frame->data[c] = picture.planes[c];
    frame->linesize[c] = static_cast<int>(picture.strides[c]);
  }
  return frame;
}

}  // namespace wavebrook::media
