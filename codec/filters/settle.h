// Some filters depend on what the video is. Settling turns them into filters that do not.
#pragma once

#include "codec/filters/filters.h"

namespace wavebrook {

// Gives the chain that `restore` stands for. Its steps still decide for each video.
std::string steps_of_restore(bool is_interlaced);

// Gives what must be found out about a video with this label. Live video is not held up only to
// learn its field order, or the best order of its filters.
Questions questions_of(const Filters& filters, Scan label, bool is_live = false);

// Takes findings that answer those questions. Cropping comes after the video is stood upright.
// If anything was asked, `notify` hears in one line what was found, and what was made of it.
Result<Filters> settle(const Filters& filters, const VideoFormat& video, Orientation upright,
                       const Findings& found, const Notify& notify);

// Gives the options that name settled filters, such as "-f ivtc,denoise --field-order bff".
std::string options_for(const Filters& settled);

}  // namespace wavebrook
