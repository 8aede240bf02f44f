// Phones and browsers play H.264 of High profile: 8-bit 4:2:0 in video range, coded by frames.
#pragma once

#include "codec/media/labels.h"

namespace wavebrook::media {

inline constexpr double kUsualCrf = 20;

// Gives the labels of such a copy, and tells of what they change.
Labels labels_for_viewing(Labels labels, const Notify& notify, const Notify& advise);

// Sets up x264, which must not be open yet.
void set_up_for_viewing(AVCodecContext& encoder, const VideoFormat& video,
                        std::optional<double> crf);

}  // namespace wavebrook::media
