// A picture that many others are predicted from serves them better without its own noise. So it is
// coded as a blend of itself and what its neighbours in time predict of it.
#pragma once

#include "codec/dirac/encode/predictor.h"

namespace wavebrook::dirac {

class TemporalFilter {
 public:
  explicit TemporalFilter(Stream& stream) : stream_(stream), predictor_(stream) {}

  // Queues the filtering of pictures in device memory. `motion` lacks only its references. `source`
  // may be the result of the call before.
  Result<PictureView> filter(const PictureView& source,
                             const std::array<PictureView, 2>& neighbours, double step,
                             MotionJob motion);

 private:
  Stream& stream_;
  Predictor predictor_;
  ReferencePicture neighbours_[2];
  Picture filtered_;
};

}  // namespace wavebrook::dirac
