// Packets are coded in any order and know nothing of each other. This joins them into a sequence.
#pragma once

#include "codec/syntax/parse_unit.h"

namespace wavebrook {

class ParseOffsets {
 public:
  // Fills in the previous offsets of a packet of whole units.
  void link(std::span<uint8_t> packet);
  // The units that close the sequence. Given the latest packet, the result starts with that and
  // replaces it. An end mark then goes before its last picture, as FFmpeg's parser drops what
  // follows.
  std::vector<uint8_t> end_of_sequence(std::span<const uint8_t> latest = {});

 private:
  uint32_t last_size_ = 0;
  std::optional<uint32_t> end_number_;  // If the pictures have checksums.
};

}  // namespace wavebrook
