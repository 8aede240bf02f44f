// An SDP file (RFC 8866) tells a receiver where to listen, and for what.
#pragma once

#include "codec/core/notes.h"
#include "codec/rtp/address.h"
#include "codec/rtp/packet.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::rtp {

struct Description {
  static constexpr size_t kMaxPaths = 8;

  // Sends the sound to the usual port beside the video's.
  void add_sound_ports();

  // Each path has an address, and all paths carry the same packets.
  std::vector<Address> video, sound;
  std::optional<SoundFormat> sound_format;
  bool has_fec = false;
};

// The same arguments give the same text. `ttl` is for multicast groups.
std::string write_sdp(const Description& link, const VideoFormat& video, int ttl);

inline constexpr size_t kMaxSdpBytes = 64 << 10;
// `notify` hears of the streams that are left out.
Result<Description> read_sdp(const std::string& text, const Notify& notify);

}  // namespace wavebrook::rtp
