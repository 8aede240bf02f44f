#pragma once

#include <mutex>
#include <vector>

#include "kernels/slices/encode/packer.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook::cpu {

// The reciprocal of the quantiser for each position of a block; see fast_quantiser.h.
// Just one of the two is set: doubles for coefficients of Magnitude::kLong.
struct Reciprocals {
  const float* floats;
  const double* doubles;

  Reciprocals of(const Block& block) const {
    if (floats != nullptr) return {floats + block.shape, nullptr};
    return {nullptr, doubles + block.shape};
  }
};

using WindowReciprocals = std::array<Reciprocals, kWindow>;

// The reciprocals of every shape of block, made for each QP when first asked for.
class ReciprocalCache {
 public:
  ReciprocalCache(const Coefficients& coefficients, const SliceRules& rules)
      : coefficients_(coefficients), rules_(rules) {}

  // Safe on several threads.
  Reciprocals at(int qp);
  WindowReciprocals over(Window window) {
    return {at(window.qp(0)), at(window.qp(1)), at(window.qp(2)), at(window.qp(3))};
  }
  // Call between pictures: it keeps a picture of few, large slices from hoarding memory.
  void trim();

 private:
  struct Entry {
    std::once_flag made;
    std::vector<float> floats;
    std::vector<double> doubles;
  };

  const Coefficients& coefficients_;
  const SliceRules& rules_;
  std::vector<Entry> entries_ = std::vector<Entry>(QpTable::kCapacity);
};

}  // namespace wavebrook::cpu
