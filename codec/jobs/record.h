// Copies a link to a file, without decoding.
#pragma once

#include "codec/pipeline/request.h"

namespace wavebrook {

// The request's hints must have the link. The report has no device.
Result<TranscodeReport> record(const TranscodeRequest& request, bool adds_checksums,
                               const Observer& observer);

}  // namespace wavebrook
