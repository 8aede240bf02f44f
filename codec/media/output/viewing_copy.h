// The H.264 that phones and browsers play: High profile, 8-bit 4:2:0 in video range, by frames.
#pragma once

#include "codec/media/labels.h"

namespace wavebrook::media {

inline constexpr double kUsualCrf = 20;

// It tells of what that changes.
Labels labels_for_viewing(Labels labels, const Notify& notify, const Notify& advise);

// For x264, before it is opened.
void set_up_for_viewing(AVCodecContext& encoder, const VideoFormat& video,
                        std::optional<double> crf);

}  // namespace wavebrook::media
