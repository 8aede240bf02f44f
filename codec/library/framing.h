// Finds where the frames of a bare stream begin and end, without decoding them.
#pragma once

#include "codec/syntax/sequence_header.h"

namespace wavebrook::library {

struct PacketPlace {
  size_t skipped = 0;  // This many bytes come first, and belong to no packet.
  // The packet has this many bytes. If it is not whole yet, the caller must come back with them.
  size_t size = 0;
  bool is_whole = false;
  bool is_key = false;
  bool is_long_gop = false;
  std::optional<uint32_t> frame_number;  // A packet that gives no frame has none.
  std::optional<Sequence> sequence;      // The sequence is that of the latest frame.
};

// `sequence` is that of the packet before. With `is_end`, no bytes follow, so whatever there is
// counts as whole.
PacketPlace find_packet(std::span<const uint8_t> bytes, bool is_end,
                        std::optional<Sequence> sequence);

}  // namespace wavebrook::library
