// Deinterlaces along the motion.
#pragma once

#include <array>

#include "codec/filters/filter.h"
#include "kernels/deinterlace/compensate.h"

namespace wavebrook {

class Compensator {
 public:
  static constexpr int kReach = 2;

  explicit Compensator(Stream& stream) : stream_(stream), aligner_(stream, 3) {}

  // Queues a frame for each of the first `count` fields of a frame.
  Status deinterlace_fields(const FilterInput& from, int count, const NextOutput& next);

 private:
  const PictureView& estimate_of(int field) const { return estimates_[field + 1].view(); }
  Status compensate(const std::array<PictureView, 3>& pictures, int kept_parity);

  Stream& stream_;
  Aligner aligner_;
  Picture estimates_[4];  // Fields -1 to 2 are first deinterlaced without motion.
};

}  // namespace wavebrook
