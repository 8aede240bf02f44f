// Lays the packets of L24 sound on the video's timeline, with silence where some are lost.
#pragma once

#include "codec/rtp/receive/concealer.h"
#include "codec/rtp/rtcp.h"

namespace wavebrook::rtp {

struct LinkSound {
  int64_t end() const { return pts + std::ssize(samples) / format.bytes_per_instant(); }

  std::vector<uint8_t> samples;
  int64_t pts = 0;  // The pts counts on the sound's clock from the first frame.
  size_t track = 0;
  SoundFormat format;
};

// Ties the clocks of one sender to the timeline.
struct Synchronisation {
  bool has_reports() const { return video && sound; }

  std::optional<SenderReport> video, sound;
  std::optional<LinkFrame> frame;  // Only the latest frame's times are kept.
};

class SoundTrack {
 public:
  // `start` is an empty piece, which says what the track is and where it begins.
  SoundTrack(LinkSound start, std::function<void(LinkSound)> on_sound)
      : on_sound_(std::move(on_sound)), held_(std::move(start)) {}

  const SoundFormat& format() const { return held_.format; }
  // Says whether the packet is valid. `clocks` must have a frame.
  bool take(const Arrival& arrival, const Synchronisation& clocks);
  // Passes on all sound that is held.
  void pass_on();
  // Passes that on too, and the next packet may be anyone's.
  void end_run();

 private:
  struct LatestPacket {
    uint32_t timestamp;
    int64_t position;
  };

  std::optional<int64_t> position_of(const Arrival& arrival, const Synchronisation& clocks) const;
  void append(Bytes samples);

  std::function<void(LinkSound)> on_sound_;
  LinkSound held_;
  std::optional<LatestPacket> latest_;
};

}  // namespace wavebrook::rtp
