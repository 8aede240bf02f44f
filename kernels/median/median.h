// The median of the square window around each sample. The edge samples repeat.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kMaxMedianSide = 7;

WB_OPERATION(median_window,
             void(Stream&, const AnyPlane& from, const AnyPlane& to, int side, int channels));

// Queues the work on two distinct planes of one format. The side is 3, 5 or 7. Except on a GPU, the
// samples of a row may belong to several channels in turn.
inline void median(Stream& stream, const AnyPlane& from, const AnyPlane& to, int side,
                   int channels = 1) {
  median_window(stream, from, to, side, channels);
}

}  // namespace wavebrook
