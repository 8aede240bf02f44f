#include "kernels/slices/encode/packer.h"

namespace wavebrook {

Result<std::unique_ptr<SlicePacker>> SlicePacker::create_hq(const Coefficients& coefficients,
                                                            const SliceRules& rules) {
  auto packer = hq_packer(coefficients.stream(), coefficients, rules);
  WB_TRY(packer->prepare());
  return packer;
}

Result<std::unique_ptr<SlicePacker>> SlicePacker::create_ld(const Coefficients& coefficients,
                                                            const SliceRules& rules) {
  auto packer = ld_packer(coefficients.stream(), coefficients, rules);
  WB_TRY(packer->prepare());
  return packer;
}

}  // namespace wavebrook
