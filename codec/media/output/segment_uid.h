// Archives demand that a Matroska file has a unique ID. FFmpeg's is random, but the same job must
// give the same file. So the muxer writes zeros, and this puts an ID from the video in their place.
#pragma once

#include <array>

#include "codec/media/files/output_file.h"

namespace wavebrook::media {

class SegmentUid {
 public:
  // A packet of FFV1 ends with a CRC, which stands for the rest.
  void add(std::span<const uint8_t> packet);
  // The muxer must have written its trailer.
  Status write_into(OutputFile& file) const;

 private:
  std::array<uint8_t, 16> md5_{};
};

}  // namespace wavebrook::media
