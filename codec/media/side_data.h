// Sorts the side data that FFmpeg attaches to streams, packets and frames. A kind that is not known
// here to be kept, or to say nothing of the content, gets a note.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codec/media/handles.h"

namespace wavebrook::media {

// Holds FFmpeg's structures as bytes, by AVPacketSideDataType.
using SideData = std::map<int, std::vector<uint8_t>>;

// Returns the side data that describes the content; of a frame's, only what a stream can have too.
SideData side_data_of(const AVStream& stream);
SideData side_data_of(const AVFrame& frame);
void add_side_data(AVStream& stream, const SideData& data);
std::string side_data_name(int type);

// Gives a frame's closed captions as triples of bytes (CEA-708's cc_data), if it has room for any.
// If they are all padding, there are no bytes.
std::optional<std::span<const uint8_t>> captions_of(const AVFrame& frame);

// Returns a note for each kind that no output keeps. What guides the display of HDR is missed only
// by an output that keeps HDR. Captions are left to the caller, and so are the timecodes of images.
std::vector<std::string> unkept_side_data(const AVPacket& packet, const AVCodecParameters& video);
std::vector<std::string> unkept_side_data(const AVFrame& frame, bool keeps_hdr, bool is_image);

}  // namespace wavebrook::media
