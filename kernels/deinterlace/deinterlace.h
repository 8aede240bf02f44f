// Motion-adaptive deinterlacing: one field is kept, and the rows between its own are estimated.
//
// The estimate interpolates the kept field, and adds the vertical detail that only the fields just
// before and after it have. It may then stray from the mean of those two fields only as far as
// there is motion, so a still picture comes out exact. deinterlace_reference.cc has the formula.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Three frames in a row, of one format. At either end of a clip, `frame` stands in for the missing.
struct FieldSource {
  AnyPlane previous, frame, next;
  int kept_parity;  // 0 keeps the top field.
  bool is_second;   // Whether the kept field is the later one of its frame.

  // The frames that hold the fields just before and after the kept one.
  const AnyPlane& before() const { return is_second ? frame : previous; }
  const AnyPlane& after() const { return is_second ? next : frame; }
  // The first and last fields of a clip have a neighbour on one side only.
  bool is_at_end() const { return before().data == after().data; }
  // A single picture shows no motion, so all of it must count as moving.
  bool is_alone() const { return previous.data == frame.data && next.data == frame.data; }
};

// The nearest row of the same field that lies within a plane of at least two rows.
constexpr int row_in_field(int y, int height) {
  if (y < 0) return y & 1;
  return y < height ? y : height - 2 + ((y - height) & 1);
}

// Fitted for PSNR on progressive clips that were interlaced.
struct DeinterlaceWeights {
  // In 128ths, on the two rows next to the missing one less the two beyond.
  static constexpr int kSharpenMoving = 10;
  static constexpr int kSharpenSteady = 6;
  // In 128ths, on the fields before and after.
  static constexpr int kOwnRow = 24;
  static constexpr int kTwoRowsOff = -17;
  static constexpr int kFourRowsOff = 5;
  // Steady turns into moving over this many steps of an 8-bit sample.
  static constexpr int kBlendBits = 5;
  static constexpr int kBlend = 1 << kBlendBits;
  static constexpr int kReachPerComb = 8;
  static constexpr int kMaxReachPerMotion = 64;
};

WB_OPERATION(fill_missing_rows, void(Stream&, const FieldSource& from, const AnyPlane& to));

// Queues the work. `to` is distinct from the three frames.
inline void deinterlace(Stream& stream, const FieldSource& from, const AnyPlane& to) {
  if (to.size.height == 1) return copy_plane(stream, from.frame, to);
  fill_missing_rows(stream, from, to);
}

}  // namespace wavebrook
