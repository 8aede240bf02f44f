// Matches the blocks of each frame in the frame before, by their 8-bit luma.
#pragma once

#include "codec/pipeline/job.h"
#include "kernels/motion/block_search.h"

namespace wavebrook {

// Gives each block's dx, dy and cost in 32 bits.
std::string matches_as_integers(PlaneView<BlockMatch> matches);

// Writes a table if the output is "-" or ends in .csv, a NumPy array for .npy, and otherwise the
// video with arrows.
Result<TranscodeReport> find_motion(const TranscodeRequest& request, const SearchSettings& settings,
                                    const PendingDevice& device, const Observer& observer);

}  // namespace wavebrook
