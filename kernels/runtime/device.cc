#include "kernels/runtime/device.h"

#include <hwy/targets.h>

#include "kernels/runtime/foreign_work.h"
#include "kernels/runtime/gl_buffer.h"
#include "kernels/runtime/spare_memory.h"

namespace wavebrook {

std::string_view name_of(Backend backend) {
  constexpr std::string_view kNames[] = {"reference", "cpu", "gpu"};
  return kNames[static_cast<int>(backend)];
}

#if !WAVEBROOK_HAS_GPU
std::string_view gpu_toolchain() { return "none"; }
std::shared_ptr<void> keep_current_gpu() { return nullptr; }
std::shared_ptr<void> keep_freed_memory() { return nullptr; }
Status make_foreign_stream_wait(void* /*stream*/, const Event& /*event*/) {
  return list_gpus().status();
}
Status wait_for_whole_gpu(int /*gpu_index*/) { return list_gpus().status(); }
std::unique_ptr<GlBuffer> share_gl_buffer(Stream& /*stream*/, unsigned /*name*/) { return nullptr; }

Result<std::vector<GpuInfo>> list_gpus() {
  return failure("no GPU: this build has no GPU code (build it with nvcc or hipcc installed)");
}
#endif

std::string_view cpu_instruction_set() {
  const int64_t best = hwy::SupportedAndGeneratedTargets().front();
  return std::string_view(hwy::TargetName(best)).starts_with("AVX3") ? "AVX-512"
                                                                     : hwy::TargetName(best);
}

std::string describe(Device device) {
  if (device.backend == Backend::kCpu) return fmt::format("cpu ({})", cpu_instruction_set());
  if (device.backend == Backend::kGpu) {
    auto gpus = list_gpus();
    if (gpus.ok()) return fmt::format("gpu ({})", gpus.value().at(device.gpu_index).name);
  }
  return std::string(name_of(device.backend));
}

}  // namespace wavebrook
