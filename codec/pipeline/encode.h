// From any video to VC-2.
#pragma once

#include "codec/pipeline/transcode.h"
#include "codec/vc2/plan.h"
#include "kernels/quality/quality.h"

namespace wavebrook {

struct FrameReport {
  int64_t number;
  size_t bytes;
  Quality quality;
};

struct EncodeRequest : TranscodeRequest {
  vc2::Settings settings;
  bool is_lossless = false;  // Refuses any conversion that is not. The settings must say so too.
  bool proves = false;       // Decodes each frame again, and fails unless it equals the source.
  // If set, each frame is decoded again and measured.
  std::function<void(const FrameReport&)> on_quality;
};

struct EncodeReport : TranscodeReport {
  SliceGeometry geometry;
  Quality quality;  // If it was measured.
};

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer);

}  // namespace wavebrook
