// A gap mark is a sealed unit before a frame of a recording, which says what its link has lost.
#pragma once

#include "codec/syntax/checksums.h"

namespace wavebrook {

struct GapMark {
  // Gives nothing for any other unit.
  static std::optional<GapMark> read(std::span<const uint8_t> unit);
  void append_to(std::vector<uint8_t>& units) const;

  bool is_needed() const { return concealed_slices > 0 || missing_before > 0 || lacks_sound; }

  int64_t milliseconds = 0;  // The frame has this time in its file.
  int64_t concealed_slices = 0;
  int64_t missing_before = 0;  // So many frames are missing before this one.
  bool lacks_sound = false;    // Some sound was lost about now.
};

}  // namespace wavebrook
