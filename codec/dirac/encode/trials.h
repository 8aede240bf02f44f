// The highest effort codes a picture in several ways, and keeps the one whose error and bytes cost
// least together. It changes one choice at a time.
#pragma once

#include "codec/dirac/encode/picture_encoder.h"

namespace wavebrook::dirac {

class Trials {
 public:
  // The job must not be lossless.
  Trials(PictureEncoder& encoder, const PictureJob& job) : encoder_(encoder), given_(job) {}

  // The result counts on the motion that the encoder has been left with, so code it next.
  Result<PictureJob> find_best();

 private:
  using Change = std::function<void(PictureJob&)>;

  Status vary_motion();
  Status vary_transform();
  Status vary_step();
  Status restart_from(PictureJob job);
  // Keeps the change if it is for the better, and says whether it was.
  Result<bool> try_change(const Change& change);

  PictureEncoder& encoder_;
  const PictureJob& given_;
  std::optional<PictureJob> best_;
  Transform best_transform_;  // The best job had this transform, whether given or chosen.
  double min_cost_ = 0;
};

}  // namespace wavebrook::dirac
