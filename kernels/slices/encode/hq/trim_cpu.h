#pragma once

#include <vector>

#include "kernels/quantiser/quantiser.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook::cpu {

// See trimming.h.
class Trimmer {
 public:
  Trimmer(const Coefficients& coefficients, const QuantMatrix& matrix)
      : coefficients_(coefficients), matrix_(matrix) {}

  // At a slope of 0 nothing is trimmed.
  void set_slope(int slope);
  // The block with the count that it keeps. Safe on several threads.
  Block trim(Block block) const;

 private:
  const Coefficients& coefficients_;
  const QuantMatrix& matrix_;
  int slope_ = 0;
  std::vector<float> weights_;  // For each position of each shape.
};

}  // namespace wavebrook::cpu
