#include "codec/rtp/receive/sound_meter.h"

#include <cmath>

namespace wavebrook::rtp {

void SoundMeter::add(const LinkSound& sound, Time now) {
  constexpr double kFullScale = 1 << 15;
  std::vector<int> peaks(sound.format.channels, 1);
  // The upper two bytes of a sample reach far below the floor.
  for (size_t i = 0; i < sound.samples.size() / 3; ++i) {
    int& peak = peaks[i % peaks.size()];
    peak = std::max(peak, std::abs(static_cast<int16_t>(load_half(&sound.samples[3 * i]))));
  }
  levels_ = levels(now);
  time_ = now;
  levels_.resize(std::max(levels_.size(), sound.track + 1));
  std::vector<double>& track = levels_[sound.track];
  track.resize(peaks.size(), kFloor);
  for (size_t i = 0; i < peaks.size(); ++i)
    track[i] = std::max(track[i], 20 * std::log10(peaks[i] / kFullScale));
}

std::vector<std::vector<double>> SoundMeter::levels(Time now) const {
  constexpr double kFallPerSecond = 24;
  const double fall = kFallPerSecond * Seconds(now - time_).count();
  std::vector<std::vector<double>> tracks = levels_;
  for (std::vector<double>& track : tracks) {
    for (double& level : track) level = std::max(level - fall, kFloor);
  }
  return tracks;
}

}  // namespace wavebrook::rtp
