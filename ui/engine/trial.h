// A trial is a short run of the real export, into a temporary file.
#pragma once

#include "codec/jobs/preview/sweep.h"

namespace wavebrook::preview {

Result<EncodeReport> encode_trial(EncodeRequest request, const PendingDevice& device,
                                  const Observer& observer);

// Gives the seconds that the viewer would take to export the frames of `sweep`, going by its first
// ones.
Result<double> estimate_seconds(EncodeRequest request, const Sweep& sweep,
                                const PendingDevice& device, const Observer& observer);

}  // namespace wavebrook::preview
