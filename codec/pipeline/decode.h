// From VC-2 to pictures.
#pragma once

#include "codec/pipeline/transcode.h"

namespace wavebrook {

// A damaged input still gives its output; the report says that it was damaged.
Result<TranscodeReport> decode(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer);

}  // namespace wavebrook
