// Labels that the user gives override whatever the input says.
#pragma once

#include "codec/core/options.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

struct GivenLabels {
  std::optional<int> primaries, matrix, transfer;  // The numbers are FFmpeg's.
  std::optional<bool> is_full_range;
  std::optional<Rational> display_aspect;
};

struct LabelOptions {
  Options declare();
  Result<GivenLabels> labels() const;

  std::optional<std::string> matrix, range, primaries, transfer, aspect;
};

}  // namespace wavebrook::media
