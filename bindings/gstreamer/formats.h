// Raw video, between GStreamer's terms and the library's.
#pragma once

#include "bindings/gstreamer/plugin.h"

namespace wavebrook::gstreamer {

// All the layouts that the elements take and give.
GstCaps* raw_caps();

// With the chroma and the depth of its own samples. RGB is labelled as the Y'CbCr that it becomes.
// Gives the library's number for one of the formats of raw_caps().
int layout_of(GstVideoFormat format);
WavebrookFormat format_of(const GstVideoInfo& info);
// The planar layout that holds it.
GstVideoFormat own_layout(const WavebrookFormat& format);
GstVideoColorimetry colorimetry_of(const WavebrookFormat& format);

WavebrookFrame frame_over(const GstVideoFrame& mapped);

}  // namespace wavebrook::gstreamer
