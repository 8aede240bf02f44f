// Joins a link's frames into one stream. Their pictures count up from 0, and a new format starts
// with an end of sequence.
#pragma once

#include "codec/syntax/parse_offsets.h"

namespace wavebrook::rtp {

class Joiner {
 public:
  void join(std::vector<uint8_t>& frame);

 private:
  std::vector<uint8_t> header_;
  uint32_t next_number_ = 0;
  ParseOffsets offsets_;
};

}  // namespace wavebrook::rtp
