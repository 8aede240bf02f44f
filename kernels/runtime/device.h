// What this machine can compute on.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/runtime/status.h"

namespace wavebrook {

enum class Backend { kReference, kCpu, kGpu };

std::string_view name_of(Backend backend);

struct Device {
  Backend backend = Backend::kCpu;
  int gpu_index = 0;
};

struct GpuInfo {
  std::string name;
  std::string architecture;
  uint64_t memory_bytes = 0;
  int multiprocessors = 0;
};

// "cuda", "hip" or "none".
std::string_view gpu_toolchain();

// Never empty: without a GPU the error says why there is none.
Result<std::vector<GpuInfo>> list_gpus();

// The instruction set that the cpu backend has chosen, such as "AVX2".
std::string_view cpu_instruction_set();

// Our streams make their GPU the thread's current one. Releasing the result puts back what was
// current when it was made, for a caller that uses a GPU too.
std::shared_ptr<void> keep_current_gpu();

// For people: the backend, with the GPU's name or the instruction set.
std::string describe(Device device);

}  // namespace wavebrook
