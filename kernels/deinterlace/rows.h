// The rows that the fast backends read to estimate one.
#pragma once

#include "kernels/deinterlace/deinterlace.h"

namespace wavebrook {

// Something for each of those rows, from top to bottom: its address, or samples from it.
template <class T>
struct Taps {
  T kept[4];    // 3 and 1 above, 1 and 3 below.
  T before[5];  // From 4 above to 4 below.
  T after[5];
  T previous[2];  // 1 above and 1 below, a whole frame away.
  T next[2];
};

template <class Sample>
struct FieldPlanes {
  explicit FieldPlanes(const FieldSource& source)
      : previous(source.previous.as<Sample>()),
        before(source.before().as<Sample>()),
        frame(source.frame.as<Sample>()),
        after(source.after().as<Sample>()),
        next(source.next.as<Sample>()),
        kept_parity(source.kept_parity),
        extra_bits(source.frame.bit_depth - 8),
        blend_offset(source.is_at_end() ? 2 * 256 : DeinterlaceWeights::kBlend / 2),
        min_reach(source.is_alone() ? 1 << source.frame.bit_depth : 0),
        peak((1 << source.frame.bit_depth) - 1) {}

  // Applies `load` to the address of each row that missing row `y` needs.
  template <class Load>
  constexpr auto taps(int y, Load load) const {
    const auto at = [&](PlaneView<Sample> plane, int dy) {
      return load(plane.row(row_in_field(y + dy, frame.size.height)));
    };
    return Taps<decltype(at(frame, 0))>{
        {at(frame, -3), at(frame, -1), at(frame, 1), at(frame, 3)},
        {at(before, -4), at(before, -2), at(before, 0), at(before, 2), at(before, 4)},
        {at(after, -4), at(after, -2), at(after, 0), at(after, 2), at(after, 4)},
        {at(previous, -1), at(previous, 1)},
        {at(next, -1), at(next, 1)}};
  }

  PlaneView<Sample> previous, before, frame, after, next;
  int kept_parity, extra_bits;
  int blend_offset, min_reach;  // With these two, the ends of a clip need no code of their own.
  int peak;
};

}  // namespace wavebrook
