// Each frame of DV says when it was filmed, and may have sound at another rate than the one before.
#pragma once

#include <chrono>

#include "codec/media/input/input_info.h"

namespace wavebrook::media {

// Gives the rate that the amount of sound in a packet shows, if that is one of DV's.
std::optional<int> dv_sample_rate(const AVPacket& packet, const OtherTrack& track);

class DvDates {
 public:
  // The first frame's date becomes a tag of the container, and each take one of `info.takes`.
  void take(const AVPacket& frame, AVFormatContext& container, InputInfo& info);

 private:
  bool has_started_ = false;
  std::optional<std::chrono::sys_seconds> latest_;
};

}  // namespace wavebrook::media
