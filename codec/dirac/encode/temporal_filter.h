// A picture that many others are predicted from serves them better without its own noise. So it is
// coded as a blend of itself and what its neighbours in time predict of it.
#pragma once

#include "codec/dirac/encode/predictor.h"
#include "codec/dirac/encode/seed_search.h"

namespace wavebrook::dirac {

struct SourceFrame {
  PictureView picture;
  const Pyramid& pyramid;
};

class TemporalFilter {
 public:
  explicit TemporalFilter(Stream& stream) : stream_(stream), search_(stream), predictor_(stream) {}

  // Queues the filtering of pictures in device memory. `motion` lacks only its references and
  // seeds. The source's picture may be the result of the call before.
  Result<PictureView> filter(const SourceFrame& source,
                             const std::array<SourceFrame, 2>& neighbours, double step,
                             MotionJob motion);

 private:
  Stream& stream_;
  SeedSearch search_;
  Buffer seeds_[2];
  Predictor predictor_;
  ReferencePicture neighbours_[2];
  Picture filtered_;
};

}  // namespace wavebrook::dirac
