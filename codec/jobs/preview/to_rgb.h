// Y'CbCr to the screen's RGB, several times as fast as FFmpeg's scaler is when it is accurate.
// Chroma is repeated and not filtered, so that each coded sample can be seen.
#pragma once

#include "codec/syntax/video_format.h"
#include "kernels/runtime/plane.h"

namespace wavebrook::preview {

// From host memory to 32-bit pixels of red, green, blue and zero. `video` gives range and matrix.
void to_rgb(const PictureView& picture, const VideoFormat& video, const AnyPlane& to);

}  // namespace wavebrook::preview
