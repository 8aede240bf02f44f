// Joins GOPs into a sequence. A picture can retire only one reference, so what the first pictures
// of a GOP retire is what the GOP before it has left.
#pragma once

#include <deque>

#include "codec/dirac/encode/gop_encoder.h"
#include "codec/dirac/picture_syntax.h"

namespace wavebrook::dirac {

// Holds a picture, behind a sequence header if decoding can start with it.
struct PictureUnits {
  int frame;  // Frames count from the start of the GOP.
  PictureHeader header;
  std::vector<uint8_t> bytes;  // The previous parse offsets are yet to be filled in.
};

// Takes the picture units of one of our GOPs, in coding order, and undoes packetise().
Result<CodedGop> read_gop(std::span<const std::span<const uint8_t>> units);

class Packetiser {
 public:
  // `preamble` is the units that go before each intra picture.
  explicit Packetiser(std::vector<uint8_t> preamble, bool has_checksums = false)
      : preamble_(std::move(preamble)), has_checksums_(has_checksums) {}

  // Gives the units, in coding order, of a GOP that starts at frame `first` of the sequence.
  std::vector<PictureUnits> packetise(const CodedGop& gop, int64_t first);

 private:
  std::vector<uint8_t> preamble_;
  bool has_checksums_;
  std::deque<int64_t> unused_;  // A decoder still holds these references, the earliest first.
};

}  // namespace wavebrook::dirac
