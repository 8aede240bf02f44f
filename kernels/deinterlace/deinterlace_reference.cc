#include <cstdlib>

#include "kernels/deinterlace/deinterlace.h"

namespace wavebrook {
namespace {

int estimate(const FieldSource& from, int x, int y) {
  using Weights = DeinterlaceWeights;
  const auto at = [&](const AnyPlane& plane, int dy) {
    return plane.clamped(x, row_in_field(y + dy, plane.size.height));
  };
  const auto in_time = [&](int dy) { return at(from.before(), dy) + at(from.after(), dy); };
  const int above = at(from.frame, -1);
  const int below = at(from.frame, 1);
  const int curvature = above + below - at(from.frame, -3) - at(from.frame, 3);

  // Detail from the other fields helps only where they change less than the picture does downwards.
  const int change = std::abs(at(from.before(), 0) - at(from.after(), 0));
  const int excess = (change - std::abs(above - below)) >> (from.frame.bit_depth - 8);
  const int share_moving = from.is_at_end()
                               ? Weights::kBlend
                               : std::clamp(excess + Weights::kBlend / 2, 0, Weights::kBlend);
  const int moving = Weights::kSharpenMoving * curvature >> 6;
  const int steady = (Weights::kSharpenSteady * curvature + Weights::kOwnRow * in_time(0) +
                      Weights::kTwoRowsOff * (in_time(-2) + in_time(2)) +
                      Weights::kFourRowsOff * (in_time(-4) + in_time(4))) >>
                     6;
  const int detail =
      (share_moving * moving + (Weights::kBlend - share_moving) * steady + Weights::kBlend / 2) >>
      Weights::kBlendBits;
  const int interpolated = (above + below + detail + 1) >> 1;
  if (from.is_alone()) return interpolated;

  const auto drift = [&](const AnyPlane& other) {
    return std::abs(at(other, -1) - above) + std::abs(at(other, 1) - below);
  };
  const int motion = (change + 2 * std::max(drift(from.previous), drift(from.next)) + 6) / 8;
  // Where weaving would give a comb of at least two teeth, a little motion goes far.
  const int woven = in_time(0) / 2;
  const int tooth_above = in_time(-2) / 2 - above;
  const int tooth_below = in_time(2) / 2 - below;
  const int comb =
      std::max(std::min({woven - above, woven - below, std::max(tooth_above, tooth_below)}),
               -std::max({woven - above, woven - below, std::min(tooth_above, tooth_below)}));
  const int reach =
      std::clamp(Weights::kReachPerComb * comb, motion, Weights::kMaxReachPerMotion * motion);
  return std::clamp(interpolated, woven - reach, woven + reach);
}

}  // namespace

void reference_fill_missing_rows(Stream& /*stream*/, const FieldSource& from, const AnyPlane& to) {
  const int peak = (1 << to.bit_depth) - 1;
  for_each_position_in_parallel(to.size, [&](int x, int y) {
    to.set_sample(x, y,
                  y % 2 == from.kept_parity ? from.frame.clamped(x, y)
                                            : std::clamp(estimate(from, x, y), 0, peak));
  });
}

}  // namespace wavebrook
