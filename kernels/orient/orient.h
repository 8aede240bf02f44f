// Rotates a plane by right angles, or mirrors it.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// First across the diagonal, and then mirrored.
struct Orientation {
  bool transposes = false;
  bool flips_across = false;
  bool flips_down = false;

  constexpr Size of(Size size) const { return transposes ? Size{size.height, size.width} : size; }
  bool operator==(const Orientation&) const = default;
};

// Queues the work on two distinct planes of up to 16 bits. The reference takes any.
WB_OPERATION(orient, void(Stream&, const AnyPlane& from, const AnyPlane& to, Orientation));

}  // namespace wavebrook
