// Codes a motion field as blocks of arithmetic-coded bytes, and reads it back.
#pragma once

#include "codec/dirac/picture_syntax.h"

namespace wavebrook::dirac {

using MotionBytes = std::array<std::vector<uint8_t>, kMotionBlocks>;

// Each superblock is written with its min_split().
MotionBytes write_motion(PlaneView<Motion> blocks, int reference_count);
// Says whether the bytes seemed whole.
bool read_motion(const PredictionSyntax& syntax, int reference_count, PlaneView<Motion> blocks);

// Returns the lowest split, 0 to 2, that keeps the motion of the superblock at block (x, y).
int min_split(PlaneView<const Motion> blocks, int x, int y);

}  // namespace wavebrook::dirac
