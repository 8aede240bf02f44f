// Chooses the picture format to work in, and says what that changes.
#pragma once

#include <optional>

#include "codec/core/colour_choice.h"

namespace wavebrook {

// The traits are what matters about any of FFmpeg's pixel formats when one of ours is chosen.
struct SampleTraits {
  static constexpr std::string_view kAlpha = "its alpha";

  // Says whether the samples are whole numbers of Y'CbCr, RGB or grey, with or without alpha.
  bool has_plain_samples() const { return unkept.empty() || unkept == kAlpha; }

  std::string name;
  Size size;
  int chroma_shift_across = 0;
  int chroma_shift_down = 0;
  int bit_depth = 8;
  bool is_rgb = false;
  bool is_grey = false;
  bool has_alpha = false;
  // This names what three planes of whole numbers cannot give back, if anything, as "its alpha".
  std::string_view unkept;

  bool operator==(const SampleTraits&) const = default;
};

SampleTraits traits_of(const PictureFormat& format, bool is_rgb = false);
// Gives FFmpeg's name, such as "yuv422p10le".
inline std::string pixel_format_name(const PictureFormat& format) { return traits_of(format).name; }
// Takes the name of a planar Y'CbCr format of 8, 10, 12 or 16 bits. The size is left empty.
Result<PictureFormat> parse_pixel_format(const std::string& name);

// Gives the format that holds both, with the finer chroma and the greater depth.
PictureFormat finer_format(const PictureFormat& a, const PictureFormat& b);

inline constexpr const char* kAlphaIsDropped =
    "alpha is dropped, and the picture is laid over black";

struct FormatNeeds {
  std::optional<PictureFormat> asked;  // Only its chroma and bit depth count.
  bool is_lossless = false;
  // VC-2 has no 14 bits, and each picture of a frame must be a whole number of chroma samples.
  bool is_for_coding = false;
  int pictures_per_frame = 1;
  int max_bit_depth = 16;  // Dirac takes fewer.
  bool keeps_rgb = false;  // If so, the three planes are green, blue and red.
  bool keeps_alpha = false;
};

// Fails if samples would be lost unasked although the result must be lossless.
Result<PictureFormat> choose_format(const SampleTraits& source, const FormatNeeds& needs,
                                    const Notify& notify);

}  // namespace wavebrook
