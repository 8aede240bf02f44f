// From any video to VC-2 or Dirac.
#pragma once

#include "codec/dirac/plan.h"
#include "codec/pipeline/transcode.h"
#include "codec/vc2/plan.h"
#include "kernels/quality/quality.h"

namespace wavebrook {

struct FrameReport {
  int64_t number;
  size_t bytes;
  Quality quality;
};

using CodecSettings = std::variant<vc2::Settings, dirac::Settings>;

struct EncodeRequest : TranscodeRequest {
  CodecSettings settings;
  bool is_lossless = false;  // Refuses any conversion that is not. The settings must say so too.
  bool proves = false;       // Decodes each frame again, and fails unless it equals the source.
  // If set, each frame is decoded again and measured.
  std::function<void(const FrameReport&)> on_quality;
};

struct EncodeReport : TranscodeReport {
  Transform transform;  // For Dirac, that of intra pictures.
  Quality quality;      // If it was measured.
};

// Chooses the format to code `video` in. The filters are left empty.
Result<LoadRules> rules_for_coding(const EncodeRequest& request, const media::SampleTraits& samples,
                                   VideoFormat video, const Notify& notify);

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer);

}  // namespace wavebrook
