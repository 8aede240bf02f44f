// Counts what has become of a link's packets.
#pragma once

#include <cstdint>
#include <string_view>

namespace wavebrook::rtp {

struct ReceiveCounts {
  // Says why no sender is being followed, if the counts show that. Otherwise the text is empty.
  std::string_view why_unheard() const {
    if (senders > 0) return "";
    if (from_public > 0)
      return "packets from a public address are ignored; give --key FILE, or --plain";
    // A receiver that starts late rejects genuine packets too, but only until the next report.
    if (rejected > 0) return "packets that do not have this key are ignored";
    return invalid > 0 ? "the packets are not VC-2, or they are encrypted and need --key" : "";
  }

  int64_t packets = 0, bytes = 0;  // Each packet of video or sound counts once.
  int64_t lost = 0;                // These were neither received in time nor repaired.
  int64_t late = 0;                // These lost packets came after all.
  int64_t sound_lost = 0;          // These lost packets were of sound.
  int64_t repaired = 0;
  int64_t repeated = 0;  // With several paths, most packets are repeats.
  int64_t invalid = 0;
  int64_t foreign = 0;      // These came from anyone but the sender that is being followed.
  int64_t rejected = 0;     // These had no key or another, or were changed on the way.
  int64_t replayed = 0;     // These claimed the number of an earlier packet with the key.
  int64_t from_public = 0;  // These came from a public address, and there is no key.
  int64_t slices_concealed = 0;
  int64_t frames_concealed = 0;  // A frame counts if any of its slices is concealed.
  int64_t frames_missing = 0;    // These frames never came, and have no stand-in.
  int64_t frames_dropped = 0;    // These frames were whole, but nobody took them in time.
  int64_t senders = 0;           // A sender that starts again counts anew.
};

}  // namespace wavebrook::rtp
