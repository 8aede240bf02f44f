// Reads parts of a video apart from a job's own reading, to learn what its filters must know.
#pragma once

#include "codec/pipeline/source.h"

namespace wavebrook {

// A file is judged by fixed samples, so that every part of a job finds the same. A pipe is judged
// by the frames that come next, which are still there to be read.
Result<Findings> survey(Source& source, Questions questions, const Observer& observer);

// Does what the function of chain.h does, with a second reading of a file.
Status list_extra_frames(const Source& source, const Filters& filters, int64_t output,
                         const Observer& observer);

}  // namespace wavebrook
