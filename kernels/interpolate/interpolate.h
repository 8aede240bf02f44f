// Makes pictures between two others, along the motion: flow.h finds it, routes.h carries it to the
// new picture's time, and tween.h makes the samples.
#pragma once

#include "kernels/interpolate/tween.h"

namespace wavebrook {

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
  static constexpr int kMaxLevels = 7;

  // The pictures' luma at one size, and the flows that the passes write in turn.
  struct Level {
    Plane halves, padded, flows[2];
  };

  // Searches at this size of the pyramid, after all smaller ones. Returns how many those are.
  Result<int> search(int level, const PlaneSet& luma);

  Stream& stream_;
  Level pyramid_[kMaxLevels];
  Plane claims_, levels_[2];
  Buffer votes_, routes_, tap_storage_;
  const TweenTaps* taps_ = nullptr;
  Size searched_;
  Layers<Flow> flows_;
};

}  // namespace wavebrook
