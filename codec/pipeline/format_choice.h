// Chooses the picture format to work in, and says what that changes.
#pragma once

#include <optional>

#include "codec/core/notify.h"
#include "codec/media/pixel_format.h"

namespace wavebrook {

struct FormatNeeds {
  std::optional<PictureFormat> asked;  // Its chroma and bit depth.
  bool is_lossless = false;
  // VC-2 has no 14 bits, and each picture of a frame must be a whole number of chroma samples.
  bool is_for_coding = false;
  int pictures_per_frame = 1;
  int most_bit_depth = 16;  // Less for Dirac.
  bool keeps_rgb = false;   // As three planes.
};

// Fails if samples would be lost unasked although the result must be lossless.
Result<PictureFormat> choose_format(const media::SampleTraits& source, const FormatNeeds& needs,
                                    const Notify& notify);

}  // namespace wavebrook
