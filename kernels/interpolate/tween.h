// Makes the samples of a new picture. Each blends what the routes of the four nodes around it give.
// tween_reference.cc has the definitions.
#pragma once

#include "kernels/interpolate/routes.h"

namespace wavebrook {

inline constexpr int kTweenBits = 14;
inline constexpr int kTweenTaps = 8;
inline constexpr int kTweenMargin = 32;  // A window and its taps fit into it.

// These are in 32768ths, for the samples from three before a position's whole part.
struct alignas(16) TweenTaps {
  int16_t at[kTweenTaps];
};

// Luma is one job, and both planes of chroma are another.
struct Tween {
  static constexpr int kMaxLevel = (1 << kTweenBits) - 1;

  // Says where a window lies in one picture, along one axis.
  struct Reach {
    // The offset is that of luma, and `side` is the cell's.
    constexpr Reach(int luma_offset, int side, int plane_extent)
        : offset(side == kFlowCell ? luma_offset : luma_offset / 2), extent(plane_extent) {}

    constexpr int fraction() const { return offset & ((1 << kPathBits) - 1); }
    // Further outside, a window would see the same repeated edge.
    constexpr int first_tap(int position) const {
      const int first = position + (offset >> kPathBits) - (kTweenTaps / 2 - 1);
      return held_within(first, -kFlowWindow - kTweenTaps, extent);
    }
    constexpr int nearest(int position) const {
      return position + ((offset + (1 << kPathBits) / 2) >> kPathBits);
    }
    constexpr bool sees(int position) const {
      return nearest(position) >= 0 && nearest(position) < extent;
    }

    int offset, extent;
  };

  // What enters or leaves at the picture's edge comes from the one picture that shows it.
  static constexpr int later_share(int share, bool earlier_sees, bool later_sees) {
    if (earlier_sees == later_sees) return share;
    return later_sees ? kWholeShare : 0;
  }
  // Says how much the second of two nodes counts at a position in a cell, in 32768ths.
  static constexpr int overlap(int position, int side) { return (2 * position + 1) * 16384 / side; }

  constexpr Size size() const { return to.at[0].size; }
  constexpr bool is_cut() const { return *votes > 0; }

  PlaneSet from;           // For each plane of `to`, it has the earlier and then the later.
  Layers<int16_t> levels;  // These are the same with kTweenBits, and the edge repeated.
  PlaneView<Route> routes;
  Size cell;              // Each side is kFlowCell, or half of that for subsampled chroma.
  const TweenTaps* taps;  // There are some for each fraction.
  const int32_t* votes;
  int nearer;  // Across a cut, the earlier (0) or the later (1) is copied.
  PlaneSet to;
};

// Fills the job's levels, and makes its planes from them.
WB_OPERATION(tween_planes, void(Stream&, const Tween&));

}  // namespace wavebrook
