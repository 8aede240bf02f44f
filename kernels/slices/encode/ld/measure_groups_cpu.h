#pragma once

#include "kernels/slices/encode/ld/cut_search.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook::cpu {

// Measures the groups of one slice.
struct GroupMeter {
  ld::CutErrors cut_errors() const;
  // It stops after the group of a string that takes more than `room` bits.
  ld::GroupMeasures measure(int index, uint32_t room) const;

  const Coefficients& coefficients;
  const QuantMatrix& matrix;
  int slice, guess;
};

}  // namespace wavebrook::cpu
