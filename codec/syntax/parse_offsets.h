// Joins packets into a sequence, since they are coded in any order and know nothing of each other.
#pragma once

#include "codec/syntax/parse_unit.h"

namespace wavebrook {

class ParseOffsets {
 public:
  // Fills in the previous offsets of a packet of whole units.
  void link(std::span<uint8_t> packet);
  // Has the end of the sequence say that it was coded from a damaged source.
  void mark_loss() { marks_loss_ = true; }
  // Returns the units that close the sequence, behind any `latest` packet, which they then replace.
  // An end mark goes before that packet's last picture, as FFmpeg's parser drops what follows.
  std::vector<uint8_t> end_of_sequence(std::span<const uint8_t> latest = {});

 private:
  uint32_t last_size_ = 0;
  bool marks_loss_ = false;
  std::optional<uint32_t> end_number_;  // Only pictures with checksums set the end number.
};

}  // namespace wavebrook
