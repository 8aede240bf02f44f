// An SDP file (RFC 8866) tells a receiver where to listen, and for what.
#pragma once

#include "codec/core/notes.h"
#include "codec/rtp/address.h"
#include "codec/rtp/packet.h"
#include "codec/rtp/secure/key.h"
#include "codec/rtp/sound_format.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::rtp {

struct SoundStream {
  std::vector<Address> paths;
  SoundFormat format;
  int instants_per_packet = 0;  // Only a sender needs to know this.
};

struct Description {
  static constexpr size_t kMaxPaths = 8;

  // Gives the addresses of a port at its usual place beside the video's.
  std::vector<Address> usual_paths(Port port) const;

  // Each path has an address, and all paths carry the same packets.
  std::vector<Address> video;
  std::vector<SoundStream> sound;
  bool has_fec = false;
  std::optional<Key> key;
  std::vector<Address> senders;  // If there are any, only these hosts may send.
};

// The same arguments give the same text, which holds the key. `ttl` is for multicast groups.
std::string write_sdp(const Description& link, const VideoFormat& video, int ttl);

inline constexpr size_t kMaxSdpBytes = 64 << 10;
// `notify` hears of the streams that are left out.
Result<Description> read_sdp(const std::string& text, const Notify& notify);

}  // namespace wavebrook::rtp
