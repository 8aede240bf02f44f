// What FFmpeg attaches to streams, packets and frames. A kind that is not known here to be kept, or
// to say nothing of the content, gets a note.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "codec/media/handles.h"

namespace wavebrook::media {

// FFmpeg's structures as bytes, by AVPacketSideDataType.
using SideData = std::map<int, std::vector<uint8_t>>;

// All that describes the content.
SideData side_data_of(const AVStream& stream);
// That of it which a stream can have too.
SideData side_data_of(const AVFrame& frame);
void add_side_data(AVStream& stream, const SideData& data);
// In the user's words.
std::string side_data_name(int type);

// A note for each kind that no output keeps.
std::vector<std::string> unkept_side_data(const AVPacket& packet);
std::vector<std::string> unkept_side_data(const AVFrame& frame);

}  // namespace wavebrook::media
