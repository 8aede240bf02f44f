// Some formats state their length in bytes, which FFmpeg's demuxers do not check.
#pragma once

#include "codec/media/input/demuxer.h"

namespace wavebrook::media {

struct StatedLength {
  // Reads nothing but of MOV and ASF files.
  static StatedLength of(const Demuxer& demuxer, const std::string& path);

  std::optional<bool> is_cut_off;  // It is not set if the file does not show where it ends.
  bool has_another_file = false;   // Two files were put end to end, and only the first is read.
};

}  // namespace wavebrook::media
