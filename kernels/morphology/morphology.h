// The greatest or least sample of the square window around each. The edge samples repeat.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kMaxMorphologySide = 31;

struct Morphology {
  bool dilates;  // Or else it erodes.
  int side;      // Odd.
  int channels;  // Except on a GPU, the samples of a row may belong to several channels in turn.
};

WB_OPERATION(morph_window, void(Stream&, const AnyPlane& from, const AnyPlane& to, Morphology));

// Queues the work on two distinct planes of one format.
inline void morph(Stream& stream, const AnyPlane& from, const AnyPlane& to, Morphology how) {
  if (how.side == 1) return copy_plane(stream, from, to);
  morph_window(stream, from, to, how);
}
inline void dilate(Stream& stream, const AnyPlane& from, const AnyPlane& to, int side,
                   int channels = 1) {
  morph(stream, from, to, {true, side, channels});
}
inline void erode(Stream& stream, const AnyPlane& from, const AnyPlane& to, int side,
                  int channels = 1) {
  morph(stream, from, to, {false, side, channels});
}

}  // namespace wavebrook
