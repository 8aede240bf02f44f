// All that a container says beside its packets, from an input to an output.
#pragma once

#include "codec/media/ffmpeg.h"
#include "codec/media/output/muxer.h"

namespace wavebrook::media {

inline constexpr std::pair<std::vector<uint8_t> Labels::*, AVPacketSideDataType> kSideData[] = {
    {&Labels::display_matrix, AV_PKT_DATA_DISPLAYMATRIX},
    {&Labels::mastering_display, AV_PKT_DATA_MASTERING_DISPLAY_METADATA},
    {&Labels::light_level, AV_PKT_DATA_CONTENT_LIGHT_LEVEL}};

std::span<const uint8_t> side_data_of(const AVStream& stream, AVPacketSideDataType type);

// Leaves out the tags that describe how the input was coded.
void copy_tags(const AVDictionary* from, AVDictionary** to);

// For an output whose first stream is the video. It says what that cannot hold.
void copy_metadata(const Track& track, AVFormatContext& to, const Notify& notify);

}  // namespace wavebrook::media
