// Five times each sample, less the four beside it, and held within the range of the samples. The
// edge samples repeat.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Queues the work on two distinct planes of one format.
WB_OPERATION(sharpen, void(Stream&, const AnyPlane& from, const AnyPlane& to));

}  // namespace wavebrook
