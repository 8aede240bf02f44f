// Joins cells into a sequence. A picture can retire only one reference, so what the first pictures
// of a cell retire is what the cell before it has left.
#pragma once

#include <deque>

#include "codec/dirac/encoder.h"
#include "codec/dirac/picture_syntax.h"

namespace wavebrook::dirac {

// A picture, behind a sequence header if decoding can start with it.
struct Packet {
  int frame;  // Within its cell.
  PictureHeader header;
  std::vector<uint8_t> bytes;  // A UnitLinker has yet to fill in the previous offsets.
};

// Takes the picture units of one of our GOPs, in coding order, and gives it as a cell again.
Result<CodedCell> unlink(std::span<const std::span<const uint8_t>> units);

class Linker {
 public:
  explicit Linker(std::vector<uint8_t> sequence_header)
      : sequence_header_(std::move(sequence_header)) {}

  // In coding order. The cell starts at frame `first` of the sequence.
  std::vector<Packet> link(const CodedCell& cell, int64_t first);

 private:
  std::vector<uint8_t> sequence_header_;
  std::deque<int64_t> unused_;  // References that a decoder still holds, the earliest first.
};

}  // namespace wavebrook::dirac
