// The median of the square window around each sample. The edge samples repeat.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kMaxMedianSide = 7;

void reference_median(Stream&, const AnyPlane& from, const AnyPlane& to, int side);
void cpu_median(Stream&, const AnyPlane& from, const AnyPlane& to, int side);
void gpu_median(Stream&, const AnyPlane& from, const AnyPlane& to, int side);

// Queues the work on two distinct planes of one format. The side is 3, 5 or 7.
inline void median(Stream& stream, const AnyPlane& from, const AnyPlane& to, int side) {
  for_backend(stream.backend(), reference_median, cpu_median, WB_IF_GPU(gpu_median))(stream, from,
                                                                                     to, side);
}

}  // namespace wavebrook
