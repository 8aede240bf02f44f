#include "kernels/slices/packer.h"

#include "kernels/runtime/dispatch.h"

namespace wavebrook {

Result<std::unique_ptr<SlicePacker>> SlicePacker::create_hq(const Coefficients& coefficients,
                                                            const SliceRules& rules) {
  auto packer = for_backend(coefficients.stream().backend(), make_reference_hq_packer,
                            make_cpu_hq_packer, WB_IF_GPU(make_gpu_hq_packer))(coefficients, rules);
  WB_TRY(packer->prepare());
  return packer;
}

Result<std::unique_ptr<SlicePacker>> SlicePacker::create_ld(const Coefficients& coefficients,
                                                            const SliceRules& rules) {
  auto packer = for_backend(coefficients.stream().backend(), make_reference_ld_packer,
                            make_cpu_ld_packer, WB_IF_GPU(make_gpu_ld_packer))(coefficients, rules);
  WB_TRY(packer->prepare());
  return packer;
}

}  // namespace wavebrook
