// The median of the square window around each sample. The edge samples repeat.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kMaxMedianSide = 7;

// Queues the work on two distinct planes of one format. The side is 3, 5 or 7.
WB_OPERATION(median, void(Stream&, const AnyPlane& from, const AnyPlane& to, int side));

}  // namespace wavebrook
