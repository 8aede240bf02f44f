// Estimates the size and the quality that several settings would give, from samples of a clip.
#pragma once

#include "codec/jobs/encode.h"

namespace wavebrook::preview {

struct Estimate {
  int64_t frames = 0;  // That were coded.
  Quality quality;     // Of those.
  double bitrate = 0;  // Of the video alone, as is the size.
  int64_t bytes = 0;   // For the whole clip.
};

struct Sweep {
  int64_t frames = 0;  // Of the whole clip, after the filters.
  std::vector<Estimate> estimates;
};

// The requests may differ only in their rates. A sample is a frame of VC-2 or a GOP of Dirac, and
// they are spread evenly.
Result<Sweep> sweep(const std::vector<EncodeRequest>& requests, std::optional<int64_t> samples,
                    const DeviceChoice& device, const Observer& observer);

}  // namespace wavebrook::preview
