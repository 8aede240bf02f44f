// Mends two faults of tracks in files that FFmpeg itself has written.
#pragma once

#include "codec/media/handles.h"

namespace wavebrook::media {

// AVI counts the blocks of G.722 and G.726, and FFmpeg states a wrong time for each.
void mend_avi_clock(AVStream& stream);
// The last packet of closed captions has no duration, so a MOV's edit list ends just before it.
void mend_caption_index(const char* url, AVStream& stream);

}  // namespace wavebrook::media
