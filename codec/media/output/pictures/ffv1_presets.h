// Chooses how FFV1 cuts a picture into slices.
#pragma once

#include <string>
#include <vector>

#include "codec/media/handles.h"

namespace wavebrook::media {

// Gives the options that archives demand, with each count of slices that suits the video, from the
// best on. The last are for a picture that has none.
std::vector<std::string> ffv1_presets(const AVCodecParameters& video);

}  // namespace wavebrook::media
