// Single planes of packed pixels, from a frame and to a file. Planes are in host memory.
#pragma once

#include "codec/media/files/raw_output.h"
#include "codec/media/handles.h"
#include "codec/syntax/video_format.h"
#include "kernels/runtime/plane.h"

namespace wavebrook::media {

// To 32-bit pixels of red, green, blue and zero. `video` labels the frame if it is Y'CbCr.
Status convert_to_rgb(const AVFrame& frame, const VideoFormat& video, const AnyPlane& to);

// Takes 16-bit grey, or those pixels.
Status write_png(RawOutput& output, const AnyPlane& plane);

// As a NumPy array of 32-bit values, with `depth` of them for each pixel.
Status write_npy(RawOutput& output, const AnyPlane& plane, int depth);

}  // namespace wavebrook::media
