// Copies all that a container says beside its packets, from an input to an output.
#pragma once

#include "codec/media/ffmpeg.h"
#include "codec/media/output/muxer.h"

namespace wavebrook::media {

// Gives the timecode of the output's first frame, or an empty text if the input has none.
std::string first_timecode(const Track& track);

// Leaves out the tags that describe how the input was coded.
void copy_tags(const AVDictionary* from, AVDictionary** to);

// The output's first stream must be the video. `notify` hears of what the output cannot hold.
void copy_metadata(const Track& track, AVFormatContext& to, const Notify& notify);
// Once the input has been read, its takes become chapters, unless there are others or only one.
// The video ends at this time of the input.
void add_takes(const Track& track, double seconds, AVFormatContext& to);
// Removes the tags that say where the video was filmed.
void drop_location(AVFormatContext& container);

}  // namespace wavebrook::media
