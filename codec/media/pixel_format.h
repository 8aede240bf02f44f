// How samples are laid out, between FFmpeg's terms and ours.
#pragma once

#include <optional>
#include <string>

#include "codec/media/handles.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

// What matters about any of FFmpeg's pixel formats when choosing one of ours for it.
struct SampleTraits {
  std::string name;
  Size size;
  int chroma_shift_across = 0;
  int chroma_shift_down = 0;
  int bit_depth = 8;
  bool is_rgb = false;
  bool is_grey = false;
  bool has_alpha = false;
  // What three planes of whole numbers cannot give back, such as "its alpha". Mostly it is empty.
  std::string_view unkept;

  bool operator==(const SampleTraits&) const = default;
};

SampleTraits traits_of(const AVFrame& frame);
SampleTraits traits_of(const PictureFormat& format, bool is_rgb = false);
// Nothing for a name that FFmpeg does not know.
std::optional<SampleTraits> traits_of(const std::string& name, Size size);

// An AVPixelFormat.
int pixel_format_of(const PictureFormat& format);
// FFmpeg's name, such as "yuv422p10le".
std::string pixel_format_name(const PictureFormat& format);
// Takes the name of a planar Y'CbCr format of 8, 10, 12 or 16 bits. The size is left empty.
Result<PictureFormat> parse_pixel_format(const std::string& name);

// Of an AVPixelFormat. Nothing for grey, palettes, 4:1:1 and other rare ones, which need the
// scaler.
std::optional<PixelLayout> layout_of(int format);
std::optional<Image> image_of(const AVFrame& frame);

// A layout that we can write.
struct PixelFormat {
  static PixelFormat of(int format);
  static PixelFormat packed_rgb(int bit_depth);
  // Takes FFmpeg's names, and "v210".
  static Result<PixelFormat> parse(const std::string& name);

  std::string name;
  int number;  // An AVPixelFormat. v210 has none.
  PixelLayout layout;
};

// These borrow samples in host memory. With the identity matrix, the planes of 4:4:4 are green,
// blue and red.
Frame frame_over(const PictureView& picture, ColourMatrix matrix = ColourMatrix::kBt709);
Frame frame_over(const Image& image, int format);
// In the format of `labels`, a frame without samples.
Frame frame_over(const Image& image, const AVFrame& labels);
bool has_samples(const AVFrame& frame);

}  // namespace wavebrook::media
