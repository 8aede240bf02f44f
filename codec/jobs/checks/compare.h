// Measures one video against another, frame by frame.
#pragma once

#include "codec/jobs/encode.h"

namespace wavebrook {

struct CompareRequest {
  // Only their inputs, hints and decoding count. XPSNR takes the first for the original.
  TranscodeRequest original, other;
  std::optional<int64_t> frame_limit;
  std::function<void(int64_t number, const Quality&, const Xpsnr&, bool is_rgb)> on_frame;
};

struct CompareReport {
  VideoFormat video;  // The two videos were measured in this format.
  bool is_rgb = false;
  int64_t frames = 0;
  Quality quality;
  Xpsnr xpsnr;
};

// Fails if the two differ in size or in length.
Result<CompareReport> compare(const CompareRequest& request, const PendingDevice& device,
                              const Observer& observer);

}  // namespace wavebrook
