// Turns pictures upright, for containers that cannot say how to.
#pragma once

#include "codec/media/labels.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

VideoFormat turned(VideoFormat video, media::Orientation turn);

// Between two planes in host memory.
void turn_plane(const AnyPlane& from, media::Orientation turn, const AnyPlane& to);

}  // namespace wavebrook
