// Takes a video through any filters to plain pictures.
#pragma once

#include "codec/pipeline/job.h"

namespace wavebrook {

// A damaged input still gives its output; the report says that it was damaged. With `decodes`, the
// input must be VC-2, Dirac or FFV1, and it is our decoder whose speed is compared.
Result<TranscodeReport> render(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer, bool decodes);

}  // namespace wavebrook
