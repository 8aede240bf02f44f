// Describes a track of L24 sound (RFC 3190), which has three bytes for each sample.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wavebrook::rtp {

struct SoundFormat {
  static constexpr int kMaxChannels = 64, kMinRate = 1000, kMaxRate = 384'000;

  int bytes_per_instant() const { return 3 * channels; }
  bool is_possible() const;
  bool operator==(const SoundFormat&) const = default;

  // Names the order in which we send the channels, for the parameter channel-order of SDP.
  std::string channel_order() const;
  // Sets the speakers and places. A name that is unknown, or for other channels, changes nothing.
  void follow_channel_order(std::string_view name);

  int rate = 0;
  int channels = 0;
  uint32_t speakers = 0;  // The bits are those of WAVE and FFmpeg. 0 leaves the speakers unknown.
  // Each channel of a packet has this place among the speakers. It is empty if none has to move.
  std::vector<int> places;
};

}  // namespace wavebrook::rtp
