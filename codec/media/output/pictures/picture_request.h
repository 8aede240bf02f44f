// A picture request says what is asked of an output of pictures, beside its name.
#pragma once

#include <vector>

#include "codec/media/pixel_format.h"

namespace wavebrook::media {

inline constexpr double kUsualCrf = 20;

struct PictureRequest {
  std::optional<PixelFormat> format;  // A format is set for a layout that is not planar Y'CbCr.
  bool names_planar_format = false;   // If so, the frames have a format that the user has chosen.
  bool restores_source = false;       // This asks for the layout that a lossless stream recorded.
  bool is_raw = false;                // This asks for bare samples, whatever the name.
  // In decoding, an output without labels gets the samples as they are, and a scan's images get
  // their own numbers and headers.
  bool is_decoded = false;
  std::optional<std::string> codec;
  std::vector<std::string> codec_options;  // Each is KEY=VALUE.
  std::optional<double> crf;
  std::vector<int> channels;  // These count from 0 through all tracks of sound. None means all.
  bool keeps_location = false;
  bool proves = false;  // If so, each frame of FFV1 is decoded again, and must equal its picture.
};

}  // namespace wavebrook::media
