// What has become of a link's packets.
#pragma once

#include <cstdint>

namespace wavebrook::rtp {

struct ReceiveCounts {
  int64_t packets = 0, bytes = 0;  // Of video and sound, each counted once.
  int64_t lost = 0;                // Neither received in time nor repaired.
  int64_t late = 0;                // Of those, the ones that came after all.
  int64_t repaired = 0;
  int64_t repeated = 0;  // With several paths, these are most.
  int64_t invalid = 0;
  int64_t foreign = 0;  // From anyone but the sender that is being followed.
  int64_t slices_concealed = 0;
  int64_t frames_concealed = 0;  // With any such slice.
  int64_t frames_dropped = 0;    // Whole, as nobody took them in time.
  int64_t senders = 0;           // One that starts again counts anew.
};

}  // namespace wavebrook::rtp
