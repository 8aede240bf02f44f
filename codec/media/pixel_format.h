// Translates layouts of samples between FFmpeg's terms and ours.
#pragma once

#include <optional>
#include <string>

#include "codec/core/format_choice.h"
#include "codec/media/handles.h"

namespace wavebrook::media {

using wavebrook::traits_of;
SampleTraits traits_of(const AVFrame& frame);
// Gives nothing for a name that FFmpeg does not know.
std::optional<SampleTraits> traits_of(const std::string& name, Size size);

// Gives an AVPixelFormat.
int pixel_format_of(const PictureFormat& format);

// Takes FFmpeg's name, which must be known.
int pixel_format_named(const std::string& name);

// Takes an AVPixelFormat. Gives nothing for grey, palettes, 4:1:1 and other rare ones, which need
// the scaler.
std::optional<PixelLayout> layout_of(int format);
std::optional<Image> image_of(const AVFrame& frame);

// A pixel format is a layout that we can write.
struct PixelFormat {
  static PixelFormat of(int format);
  static bool is_writable(int format);
  static PixelFormat packed_rgb(int bit_depth, bool has_alpha);
  // Takes FFmpeg's names, and "v210".
  static Result<PixelFormat> parse(const std::string& name);

  std::string name;
  int number;  // The number is an AVPixelFormat. v210 has none.
  PixelLayout layout;
};

// These frames borrow samples in host memory. With the identity matrix, the planes of 4:4:4 are
// green, blue and red.
AvFrame frame_over(const PictureView& picture, ColourMatrix matrix);
AvFrame frame_over(const Image& image, int format);
// This frame takes its format from `labels`, which needs no samples.
AvFrame frame_over(const Image& image, const AVFrame& labels);
AvFrame frame_without_samples(int format, Size size);
bool has_samples(const AVFrame& frame);

}  // namespace wavebrook::media
