// Tests the rules of SMPTE ST 2042-1 and the levels of ST 2042-2 that concern a header by itself.
#pragma once

#include <string>
#include <vector>

#include "codec/vc2/picture_header.h"

namespace wavebrook::vc2 {

// The faults leave out whatever interpret() refuses. `sequence` is absent if it refused the header.
std::vector<std::string> faults_in(const SequenceHeader& header,
                                   const std::optional<Sequence>& sequence);
std::vector<std::string> faults_in(const SequenceHeader& header,
                                   const TransformParameters& parameters,
                                   const PictureCoding& coding);

// Returns the version that the header needs. Pictures may raise it further.
uint32_t min_major_version(const SequenceHeader& header);

bool level_allows_order(uint32_t level, ParseCode previous, ParseCode next);
// A level may prescribe the bytes of a High Quality slice.
constexpr std::optional<uint32_t> level_slice_size(uint32_t level) {
  return level == 66 ? std::optional(128U) : std::nullopt;
}

}  // namespace wavebrook::vc2
