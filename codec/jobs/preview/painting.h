// The views of a frame, as pixels for a screen or a file.
#pragma once

#include "codec/jobs/preview/frame.h"
#include "kernels/runtime/plane.h"

namespace wavebrook::preview {

enum class View { kSource, kFiltered, kDecoded, kDifference, kSubbands };

// Red, green, blue and an unused byte, not yet turned or stretched. `gain` amplifies the last two
// views, in which grey is zero.
Result<Plane> paint(const Frame& frame, View view, int gain);

// The levels that the subband view shows.
int subband_depth(const Frame& frame);

// Turned upright, at one pixel for each sample.
Status save_png(const AnyPlane& pixels, Orientation orientation,
                const media::Destination& destination);

}  // namespace wavebrook::preview
