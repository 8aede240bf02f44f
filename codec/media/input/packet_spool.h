// A spool keeps packets in a temporary file. Sound may go on for hours before or after the video,
// and the output cannot take it until the frames before it are coded.
#pragma once

#include <cstdio>
#include <functional>
#include <vector>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

class PacketSpool {
 public:
  // Makes an empty packet with the track and the time of `first`, which stands for a new spool.
  static Result<AvPacket> create(const AVPacket& first);
  // Gives null for a packet that stands for no spool.
  static PacketSpool* of(const AVPacket& packet);

  Status add(const AVPacket& packet);
  // No packet may be added after the first is taken.
  Result<std::optional<AvPacket>> take();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  int64_t added_ = 0, taken_ = 0;
};

// Adds a packet to those that wait. Once `held_bytes` is large, it goes to a spool among them.
Status hold_or_spool(AvPacket packet, std::vector<AvPacket>& packets, int64_t& held_bytes);

// Passes on each packet, or those that it stands for.
Status for_each_packet(std::vector<AvPacket> packets, const std::function<Status(AvPacket)>& take);

}  // namespace wavebrook::media
