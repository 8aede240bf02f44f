// Chooses what samples mean after a conversion, so that samples and labels change together.
#pragma once

#include "codec/core/notes.h"
#include "codec/syntax/video_format.h"

namespace wavebrook {

// A header cannot say "unknown". This is what players assume of video without labels.
Colour usual_colour(int width, int height);

// Gives the video as the filter `tonemap` leaves it.
VideoFormat tone_mapped(VideoFormat video);
// Gives what frames in a layout mean if they stand for the video. RGB has full range.
VideoFormat video_in(const PixelLayout& layout, VideoFormat video);
// Gives what the video becomes in a layout. HDR that is converted to 8 bits is tone-mapped.
VideoFormat video_for(const PixelLayout& layout, const VideoFormat& video);
// Gives what the video is coded as. FFmpeg goes by the stream's header alone, so unless every
// sample must be kept, a matrix or a range that it would not find there is converted.
VideoFormat video_for_coding(const VideoFormat& video, int bit_depth, bool keeps_samples,
                             const Notifiers& notifiers);

Conversion conversion_between(const VideoFormat& from, const VideoFormat& to, Siting siting = {});

// Names the labels that `other` does not share, as in "full range with the bt601 matrix".
std::string describe_colour(const VideoFormat& video, const VideoFormat& other);
// Gives a note such as "full range is converted to video range".
std::string describe_change(const VideoFormat& from, const VideoFormat& to);

}  // namespace wavebrook
