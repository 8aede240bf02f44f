// Counts what has become of a link's packets.
#pragma once

#include <cstdint>

namespace wavebrook::rtp {

struct ReceiveCounts {
  int64_t packets = 0, bytes = 0;  // Each packet of video or sound counts once.
  int64_t lost = 0;                // These were neither received in time nor repaired.
  int64_t late = 0;                // These lost packets came after all.
  int64_t repaired = 0;
  int64_t repeated = 0;  // With several paths, most packets are repeats.
  int64_t invalid = 0;
  int64_t foreign = 0;  // These came from anyone but the sender that is being followed.
  int64_t slices_concealed = 0;
  int64_t frames_concealed = 0;  // A frame counts if any of its slices is concealed.
  int64_t frames_dropped = 0;    // These frames were whole, but nobody took them in time.
  int64_t senders = 0;           // A sender that starts again counts anew.
};

}  // namespace wavebrook::rtp
