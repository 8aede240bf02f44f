#include <cstdlib>

#include "kernels/deinterlace/compensate.h"

namespace wavebrook {
namespace {

int compensated(const Compensation& job, int x, int y) {
  constexpr int kWhole = 1 << Compensation::kShareBits;
  constexpr int kExtraBits = kAlignedBits - 8;
  const auto at = [&](int layer, int dx, int dy) { return job.aligned[layer].row(y + dy)[x + dx]; };
  int details[2], misses[2] = {};
  for (int side = 0; side < 2; ++side) {
    const auto gap = [&](int dx, int dy) { return at(1 + side, dx, dy) - at(0, dx, dy); };
    details[side] =
        (Compensation::kOwnRow * gap(0, 0) + Compensation::kOneRowOff * (gap(0, -1) + gap(0, 1)) +
         Compensation::kTwoRowsOff * (gap(0, -2) + gap(0, 2))) >>
        4;
    for (int dx = -1; dx <= 1; ++dx) misses[side] += std::abs(gap(dx, -1)) + std::abs(gap(dx, 1));
    misses[side] = std::min(misses[side] >> kExtraBits, Compensation::kMaxMiss);
  }
  const auto doubt = [&](int side) {
    return (misses[side] + Compensation::kMinMiss) * (misses[side] + Compensation::kMinMiss);
  };
  const int share = kWhole * doubt(0) / (doubt(0) + doubt(1));
  const int detail =
      ((kWhole - share) * details[0] + share * details[1]) >> Compensation::kShareBits;

  int activity = 0;
  for (int dx = -1; dx <= 1; ++dx) activity += std::abs(at(0, dx, -1) - at(0, dx, 1));
  const int tolerance =
      Compensation::kTolerance + Compensation::kTolerancePerActivity * (activity >> kExtraBits);
  const int trust = kWhole * tolerance / (tolerance + std::min(misses[0], misses[1]));

  const int shift = kAlignedBits + Compensation::kShareBits - job.picture.bit_depth;
  const int change = (trust * detail + (1 << (shift - 1))) >> shift;
  const int sample = job.picture.clamped(x, y);
  const int reach =
      Compensation::kReachPerDifference * std::max(std::abs(job.before.clamped(x, y) - sample),
                                                   std::abs(job.after.clamped(x, y) - sample));
  return std::clamp(sample + std::clamp(change, -reach, reach), 0,
                    (1 << job.picture.bit_depth) - 1);
}

}  // namespace

void reference_compensate_missing_rows(Stream& /*stream*/, const Compensation& job) {
  for_each_position_in_parallel(job.picture.size, [&](int x, int y) {
    if (y % 2 != job.kept_parity) job.picture.set_sample(x, y, compensated(job, x, y));
  });
}

}  // namespace wavebrook
