// The preamble goes before a picture at which decoding can start. It is the sequence header, and
// labels for what that cannot say. A label is a line of text in an auxiliary data unit, which other
// decoders skip:
//
//   wavebrook-colour PRIMARIES MATRIX TRANSFER FULL_RANGE
//   wavebrook-source PIXEL_FORMAT UNUSED_BITS
//
// The first is there because FFmpeg refuses a header that says PQ, HLG or full range above 8 bits.
#pragma once

#include "codec/syntax/sequence_header.h"

namespace wavebrook {

struct AuxiliaryData {
  std::optional<SourceLayout> source;
  bool has_checksums = false;  // See checksums.h.
};

// `in_header` is what `header` says of `video`. Colour gets a label if that is not all.
std::vector<uint8_t> write_preamble(const SequenceHeader& header, const VideoFormat& video,
                                    const VideoFormat& in_header, const AuxiliaryData& auxiliary);

// Takes the data of any auxiliary unit, and changes `sequence` if it is a label.
void read_label(std::span<const uint8_t> data, Sequence& sequence);

// Reads the header and the labels with which a packet of ours begins.
Result<Sequence> read_preamble(std::span<uint8_t> packet);

}  // namespace wavebrook
