// Lays the packets of L24 sound on the video's timeline, with silence where some are lost.
#pragma once

#include "codec/rtp/receive/concealer.h"
#include "codec/rtp/rtcp.h"

namespace wavebrook::rtp {

struct LinkSound {
  std::vector<uint8_t> samples;
  int64_t pts = 0;  // The pts counts on the sound's clock from the first frame.
};

// Ties the clocks of one sender to the timeline.
struct Synchronisation {
  bool has_reports() const { return video && sound; }

  std::optional<SenderReport> video, sound;
  std::optional<LinkFrame> frame;  // Only the latest frame's times are kept.
};

class SoundTrack {
 public:
  SoundTrack(SoundFormat format, std::function<void(LinkSound)> on_sound)
      : format_(format), on_sound_(std::move(on_sound)) {}

  SoundFormat format() const { return format_; }
  // Says whether the packet is valid. `clocks` must have a frame.
  bool take(const Arrival& arrival, const Synchronisation& clocks);
  // Passes on all sound that is held. The next packet may be anyone's.
  void end_run();

 private:
  struct LatestPacket {
    uint32_t timestamp;
    int64_t position;
  };

  std::optional<int64_t> position_of(const Arrival& arrival, const Synchronisation& clocks) const;
  int64_t end() const {
    return held_.pts + std::ssize(held_.samples) / format_.bytes_per_instant();
  }
  void pass_on();

  SoundFormat format_;
  std::function<void(LinkSound)> on_sound_;
  LinkSound held_;
  std::optional<LatestPacket> latest_;
};

}  // namespace wavebrook::rtp
