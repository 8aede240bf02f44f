// Chooses how a source's frames become the coded pictures, and what the stream says of that.
#pragma once

#include "codec/core/settings.h"
#include "codec/jobs/encode.h"

namespace wavebrook {

struct CodingChoice {
  LoadPlan plan;
  media::Labels labels;    // These are the output's.
  CodecSettings settings;  // These are the request's, with the labels that the stream needs.
  Fidelity fidelity = Fidelity::kConverted;
};

// Without `holds_rotation`, the pictures are turned upright. `notify` hears of what is lost, and
// `advise` of changes that can be undone.
Result<CodingChoice> choose_coding(const EncodeRequest& request, const Source& source,
                                   bool holds_rotation, const Notify& notify, const Notify& advise);

}  // namespace wavebrook
