// The greatest or least sample of the square window around each. The edge samples repeat.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kMaxMorphologySide = 31;

struct Morphology {
  bool dilates;  // Or else it erodes.
  int side;      // Odd.
};

void reference_morph(Stream&, const AnyPlane& from, const AnyPlane& to, Morphology how);
void cpu_morph(Stream&, const AnyPlane& from, const AnyPlane& to, Morphology how);
void gpu_morph(Stream&, const AnyPlane& from, const AnyPlane& to, Morphology how);

// Queues the work on two distinct planes of one format.
inline void morph(Stream& stream, const AnyPlane& from, const AnyPlane& to, Morphology how) {
  if (how.side == 1) return copy_plane(stream, from, to);
  for_backend(stream.backend(), reference_morph, cpu_morph, WB_IF_GPU(gpu_morph))(stream, from, to,
                                                                                  how);
}

}  // namespace wavebrook
