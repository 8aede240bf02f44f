// Finds a picture's motion, and predicts the picture with it.
#pragma once

#include "codec/dirac/reconstruction.h"
#include "kernels/decision/decision.h"

namespace wavebrook::dirac {

// Planes are in device memory.
struct MotionJob {
  int reference_count = 0;
  const ReferencePicture* references[2] = {};  // With one reference, both are the same.
  PlaneView<BlockMatch> seeds[2];
  PredictionRules rules;
  std::span<const DecisionPass> passes;  // Without any, the motion of the job before is kept.
  double lambda_scale = 1;
};

class Predictor {
 public:
  explicit Predictor(Stream& stream) : stream_(stream), obmc_(stream) {}

  // Queues the work. It gives the blocks, in device memory, and leaves the prediction in obmc().
  Result<PlaneView<Motion>> predict(const PictureView& source, double step, const MotionJob& job);
  const Obmc& obmc() const { return obmc_; }

 private:
  Stream& stream_;
  Obmc obmc_;
  Buffer blocks_;
};

}  // namespace wavebrook::dirac
