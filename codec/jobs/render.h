// From a video, through any filters, to plain pictures.
#pragma once

#include "codec/pipeline/transcode.h"

namespace wavebrook {

// A damaged input still gives its output; the report says that it was damaged.
Result<TranscodeReport> render(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer);
// The same, for an input that must be VC-2 or Dirac.
Result<TranscodeReport> decode(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer);

}  // namespace wavebrook
