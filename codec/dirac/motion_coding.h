// A motion field, to and from its blocks of arithmetic-coded bytes.
#pragma once

#include "codec/dirac/picture_syntax.h"

namespace wavebrook::dirac {

using MotionBytes = std::array<std::vector<uint8_t>, kMotionBlocks>;

// Each superblock gets the least split that keeps its blocks' motion.
MotionBytes write_motion(PlaneView<Motion> blocks, int reference_count);
// Says whether the bytes seemed whole.
bool read_motion(const PredictionSyntax& syntax, int reference_count, PlaneView<Motion> blocks);

// Of the superblock whose first block is (x, y): 0, 1 or 2.
int min_split(PlaneView<const Motion> blocks, int x, int y);

}  // namespace wavebrook::dirac
