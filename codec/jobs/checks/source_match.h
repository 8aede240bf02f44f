// Decodes a master and its source, and compares their pictures and their sound sample by sample.
#pragma once

#include "codec/jobs/encode.h"

namespace wavebrook {

struct SourceMatch {
  std::optional<std::string> difference;  // Only the first difference is named.
  // If the master's format cannot hold all of the source, that is converted as it was for coding.
  bool is_converted = false;
  // The sound is compared only for a whole source that can be read again.
  bool has_compared_sound = false;
};

// The request's input is the source, and its output the master. Nothing is written.
Result<SourceMatch> match_source(const TranscodeRequest& request, const PendingDevice& device,
                                 const Observer& observer);

}  // namespace wavebrook
