// Runs a kernel's threads as fibers. Each goes as far as it can before the next one starts, and
// each wave likewise, so that a missing barrier shows as a wrong result.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

// NOLINTBEGIN(readability-identifier-naming): these are HIP's names.
struct dim3 {
  dim3(uint32_t across = 1, uint32_t down = 1, uint32_t deep = 1) : x(across), y(down), z(deep) {}
  uint32_t x, y, z;
};
inline dim3 threadIdx, blockIdx, blockDim, gridDim;
// NOLINTEND(readability-identifier-naming)

namespace wavebrook::emulator {

// 32 or 64, from WAVEBROOK_EMULATED_WAVE. Without that it is 0, and there is no device.
int wave_size();

// Any thread may call it. Grids run one at a time.
void run_grid(dim3 blocks, int threads, const std::function<void()>& kernel);

// These are for a kernel.
void wait_for_block();
// Waits for the thread's group of 32, and gives the values of its whole wave by lane. A lane that
// is elsewhere in the code gives 0.
std::span<const uint32_t> exchange(uint32_t value);
[[noreturn]] void fail(const char* cause);

}  // namespace wavebrook::emulator
