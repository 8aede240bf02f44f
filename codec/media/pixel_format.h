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

  bool operator==(const SampleTraits&) const = default;
};

SampleTraits traits_of(const AVFrame& frame);
SampleTraits traits_of(const PictureFormat& format);

// An AVPixelFormat.
int pixel_format_of(const PictureFormat& format);
// FFmpeg's name, such as "yuv422p10le".
std::string pixel_format_name(const PictureFormat& format);
// Takes the name of a planar Y'CbCr format of 8, 10, 12 or 16 bits. The size is left empty.
Result<PictureFormat> parse_pixel_format(const std::string& name);

// The frame's own samples, if they lie as ours do.
std::optional<PictureView> view_of(const AVFrame& frame);
// A frame that borrows the samples of a picture in host memory. With the identity matrix, the
// planes of 4:4:4 are green, blue and red.
Frame frame_over(const PictureView& picture, ColourMatrix matrix = ColourMatrix::kBt709);

}  // namespace wavebrook::media
