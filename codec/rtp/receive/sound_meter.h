// Follows the peak level of each channel of a link's sound.
#pragma once

#include "codec/rtp/receive/sound_track.h"

namespace wavebrook::rtp {

class SoundMeter {
 public:
  static constexpr double kFloor = -60;

  void add(const LinkSound& sound, Time now);
  // Gives each track's levels, in dB of full scale. They fall back slowly, so that a peak is seen.
  std::vector<std::vector<double>> levels(Time now) const;

 private:
  std::vector<std::vector<double>> levels_;
  Time time_;  // The levels were right at this time.
};

}  // namespace wavebrook::rtp
