// Some things show only midway through an input, when the output has declared its tracks. The job
// then starts again, and expects them.
#pragma once

#include <memory>

#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct Surprises {
  bool late_track = false;  // If that is expected, opening reads the whole file to know them all.
  bool captions = false;    // These come inside the pictures.
  bool changing_sound = false;
};

struct Foresight {
  // Fails with Status::Code::kLateTrack if the job should start again.
  Status meet(bool Surprises::*surprise) const {
    if (!found || expected.*surprise) return {};
    (*found).*surprise = true;
    return {Status::Code::kLateTrack, "a track starts late"};
  }

  Surprises expected;
  std::shared_ptr<Surprises> found;  // It is set if the job can start again.
};

}  // namespace wavebrook::media
