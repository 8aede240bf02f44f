// Seeded moving pictures.
#pragma once

#include <climits>

#include "tests/support/pictures.h"

namespace wavebrook::test {

// Two layers of patchwork that drift at fractional speeds. The scene is new every `scene` frames.
std::vector<Picture> moving_scene(const PictureFormat& format, int frames, Random& random,
                                  int scene = INT_MAX);

}  // namespace wavebrook::test
