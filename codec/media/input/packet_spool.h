// Packets that wait in a temporary file. Sound may go on for hours before or after the video, and
// the output cannot take it until the frames before it are coded.
#pragma once

#include <cstdio>
#include <functional>
#include <vector>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

class PacketSpool {
 public:
  // An empty packet with the track and the time of `first`, which stands for a new spool.
  static Result<AvPacket> create(const AVPacket& first);
  // Null for any other packet.
  static PacketSpool* of(const AVPacket& packet);

  Status add(const AVPacket& packet);
  // After the last has been added. Null at the end.
  Result<AvPacket> take();

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  int64_t added_ = 0, taken_ = 0;
};

// Passes on each packet, or those that it stands for.
Status for_each_packet(std::vector<AvPacket> packets, const std::function<Status(AvPacket)>& take);

}  // namespace wavebrook::media
