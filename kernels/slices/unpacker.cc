#include "kernels/slices/unpacker.h"

#include "kernels/runtime/dispatch.h"

namespace wavebrook {

Result<std::unique_ptr<SliceUnpacker>> SliceUnpacker::create(Coefficients& coefficients) {
  auto unpacker = for_backend(coefficients.stream().backend(), make_reference_unpacker,
                              make_cpu_unpacker, WB_IF_GPU(make_gpu_unpacker))(coefficients);
  WB_TRY(unpacker->prepare());
  return unpacker;
}

}  // namespace wavebrook
