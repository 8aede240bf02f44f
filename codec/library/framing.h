// Finds where the frames of a bare stream begin and end, without decoding them.
#pragma once

#include "codec/syntax/sequence_header.h"

namespace wavebrook::library {

struct Framing {
  size_t skipped = 0;  // Bytes before the first unit, which belong to none.
  // Of the packet after those. If it is not whole yet, it is how many bytes to come back with.
  size_t size = 0;
  bool is_whole = false;
  bool is_key = false;
  bool is_long_gop = false;
  std::optional<uint32_t> frame_number;  // Absent for a packet that only ends a sequence.
};

// `sequence` is the latest header's, and is replaced by any in the packet. With `is_end`, no bytes
// follow, so whatever there is counts as whole.
Framing find_packet(std::span<const uint8_t> bytes, bool is_end, Sequence& sequence);

}  // namespace wavebrook::library
