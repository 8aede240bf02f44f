// Estimates the size and the quality that several settings would give, from samples of a clip.
#pragma once

#include "codec/jobs/encode.h"

namespace wavebrook::preview {

// These run from the best picture to the smallest file.
inline constexpr int kUsualRatios[] = {2, 4, 6, 10, 16, 24};
inline constexpr int kUsualDiracIndices[] = {6, 10, 14, 18, 22, 26};

struct Estimate {
  int64_t frames = 0;  // This many frames were coded.
  Quality quality;     // The quality was measured on the coded frames.
  double bitrate = 0;  // The bit rate and the size count the video alone.
  int64_t bytes = 0;   // All frames would take this many bytes.
};

struct Sweep {
  int64_t frames = 0;  // The requests would write this many frames.
  int gop = 1;
  std::vector<Estimate> estimates;
};

// The requests may differ only in their rates. A sample is a frame of VC-2 or a GOP of Dirac, and
// they are spread evenly. `on_sample` may hear the estimates so far, of which some have no frames
// yet.
Result<Sweep> sweep(const std::vector<EncodeRequest>& requests, std::optional<int64_t> samples,
                    const DeviceChoice& device, const Observer& observer,
                    const std::function<void(const Sweep&)>& on_sample = {});

}  // namespace wavebrook::preview
