#pragma once

#include <optional>

#include "kernels/quantiser/quantiser.h"

namespace wavebrook::vc2 {

// Returns the quantisation matrix that SMPTE ST 2042-1 gives this transform, if it gives one.
std::optional<QuantMatrix> default_matrix(const Transform& transform);

}  // namespace wavebrook::vc2
