// Chooses how finely a picture's motion is described, and how long it is searched for.
#pragma once

#include <vector>

#include "kernels/decision/decision.h"

namespace wavebrook::dirac {

// Returns the grids of large, medium and small blocks that FFmpeg takes at this size.
std::vector<BlockGrid> usual_grids(Size luma);

// Small blocks and fine vectors pay only where the picture has detail that the step can show.
// `activity` is the mean difference between samples that lie above one another.
PredictionRules choose_rules(Size luma, double activity, double step);

// `reuse` is the picture's weight in the macroblock tree.
std::span<const DecisionPass> choose_passes(int effort, double reuse);

}  // namespace wavebrook::dirac
