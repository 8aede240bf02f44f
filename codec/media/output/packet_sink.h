// Where an encoder's packets go: a file, a pipe or a link.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct PacketTiming {
  int64_t pts;
  // For the k-th packet, the k-th frame's PTS. The output takes the reorder delay off.
  int64_t dts;
  bool is_key = true;
};

class PacketSink {
 public:
  virtual ~PacketSink() = default;

  // Takes the units of one frame, and may change them. With an owner, which it keeps until the next
  // frame, it may not need a copy.
  virtual Status write(std::span<uint8_t> units, PacketTiming timing,
                       std::shared_ptr<const void> owner) = 0;
  // Packets from Input::take_other_packets.
  virtual Status write_others(std::vector<AvPacket> packets) = 0;
  // Ends the sequence. The last frame may last longer than the others.
  virtual Status end(std::optional<int64_t> last_duration) = 0;
  // After that, it gives a file its name. It returns the bytes written.
  virtual Result<int64_t> finish() = 0;
};

}  // namespace wavebrook::media
