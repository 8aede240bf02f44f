// Finds a picture's motion, and predicts the picture with it.
#pragma once

#include "codec/dirac/reconstruction.h"
#include "kernels/decision/decision.h"

namespace wavebrook::dirac {

struct MotionJob {
  int reference_count = 0;
  const ReferencePicture* references[2] = {};  // A single reference is given twice.
  PlaneView<BlockMatch> seeds[2];              // The seeds are in device memory.
  PredictionRules rules;
  std::span<const DecisionPass> passes;  // Without passes, the previous job's motion is kept.
  double lambda_scale = 1;
};

class Predictor {
 public:
  explicit Predictor(Stream& stream) : stream_(stream), obmc_(stream) {}

  // Queues the search. Returns the blocks, in device memory, and leaves the prediction in obmc().
  Result<PlaneView<Motion>> predict(const PictureView& source, double step, const MotionJob& job);
  const Obmc& obmc() const { return obmc_; }

 private:
  Stream& stream_;
  Obmc obmc_;
  Buffer blocks_;  // The flat blocks follow the chosen ones.
};

}  // namespace wavebrook::dirac
