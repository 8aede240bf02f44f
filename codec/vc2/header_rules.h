// The rules of SMPTE ST 2042-1 and the levels of ST 2042-2 that concern a header by itself.
#pragma once

#include <string>
#include <vector>

#include "codec/vc2/picture_header.h"

namespace wavebrook::vc2 {

// These leave out whatever interpret() refuses. `sequence` is absent if it refused the header.
std::vector<std::string> faults_in(const SequenceHeader& header,
                                   const std::optional<Sequence>& sequence);
std::vector<std::string> faults_in(const SequenceHeader& header,
                                   const TransformParameters& parameters,
                                   const PictureCoding& coding);

// Pictures may raise it further.
uint32_t min_major_version(const SequenceHeader& header);

bool level_allows_order(uint32_t level, ParseCode previous, ParseCode next);
// In bytes, if the level prescribes one for High Quality slices.
constexpr std::optional<uint32_t> level_slice_size(uint32_t level) {
  return level == 66 ? std::optional(128U) : std::nullopt;
}

}  // namespace wavebrook::vc2
