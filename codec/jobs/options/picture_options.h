// These options say how plain pictures and their sound are written.
#pragma once

#include "codec/core/options.h"
#include "codec/media/output/pictures/picture_request.h"

namespace wavebrook {

struct PictureOptions {
  Options declare();
  // The pixel format is left for the caller to set.
  Result<media::PictureRequest> request() const;

  std::optional<double> crf;
  std::optional<std::string> codec, channels;
  std::vector<std::string> codec_options;
  bool keeps_location = false;
  bool is_raw = false;
};

}  // namespace wavebrook
