// Seeded moving pictures, and whole Dirac streams of them.
#pragma once

#include <map>

#include "codec/dirac/plan.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {

// Two layers of patchwork that drift at fractional speeds. The scene is new every `scene` frames.
std::vector<Picture> moving_scene(const PictureFormat& format, int frames, Random& random,
                                  int scene = INT_MAX);

struct DiracStream {
  Bytes bytes;
  std::vector<size_t> offsets;      // Of each frame's picture, in display order.
  std::map<int, Bytes> references;  // The encoder's own reconstructions, by frame.
};
DiracStream encode_dirac(Stream& stream, const dirac::Settings& settings,
                         std::span<const Picture> frames);

Result<Decoded> decode_dirac(Stream& stream, std::span<const uint8_t> bytes);

}  // namespace wavebrook::test
