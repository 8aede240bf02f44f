// FFmpeg refuses a sequence header that says PQ, HLG or full range above 8 bits. An auxiliary data
// unit after the header can say them, as a line of text that other decoders skip:
//
//   wavebrook-colour PRIMARIES MATRIX TRANSFER FULL_RANGE
#pragma once

#include <span>
#include <vector>

#include "codec/syntax/video_format.h"

namespace wavebrook {

// Appends the unit, unless the header has said it all.
void write_colour_label(const VideoFormat& video, const VideoFormat& in_header,
                        std::vector<uint8_t>& units);
// Takes the data of any auxiliary unit, and changes `video` if it is such a label.
void read_colour_label(std::span<const uint8_t> data, VideoFormat& video);

}  // namespace wavebrook
