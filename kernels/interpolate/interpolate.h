// Makes pictures between two others, along the motion.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

inline constexpr int kPhases = 256;

// It allocates only for a new size.
class Interpolator {
 public:
  explicit Interpolator(Stream& stream) : stream_(stream) {}

  // Queues the search, whose result lasts until the next one.
  Status find_motion(const PictureView& earlier, const PictureView& later);
  // Queues the picture at `phase`, from 0 for the earlier to kPhases for the later. The two are
  // those that were searched, or others of their size, such as their alpha. Across a cut it gives
  // the nearer one, and half way the earlier.
  Status between(const PictureView& earlier, const PictureView& later, int phase,
                 const PictureView& to);

 private:
  Stream& stream_;
};

}  // namespace wavebrook
