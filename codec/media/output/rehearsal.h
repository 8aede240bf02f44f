// Muxers drop what they cannot hold without a word, and each version of FFmpeg holds other things.
// So a small file with the same metadata is written in memory, and read back.
#pragma once

#include "codec/media/output/muxer.h"

namespace wavebrook::media {

// Finds a form in which the container holds the tags, where there is one, and then tells of each
// tag, flag and kind of side data that is lost. The header must not have been written yet.
void fit_metadata(const Track& track, AVFormatContext& container, const Notify& notify,
                  const Notify& advise);

}  // namespace wavebrook::media
