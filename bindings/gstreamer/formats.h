// These functions translate raw video between GStreamer's terms and the library's.
#pragma once

#include "bindings/gstreamer/plugin.h"

namespace wavebrook::gstreamer {

// Lists all the layouts that the elements take and give.
GstCaps* raw_caps();
// Gives the library's number for one of the formats of raw_caps().
int layout_of(GstVideoFormat format);
// The format has the chroma and depth of the samples. RGB is labelled as the Y'CbCr it becomes.
WavebrookFormat format_of(const GstVideoInfo& info);
GstVideoFormat planar_layout(const WavebrookFormat& format);
GstVideoColorimetry colorimetry_of(const WavebrookFormat& format);
WavebrookFrame frame_over(const GstVideoFrame& mapped);

}  // namespace wavebrook::gstreamer
