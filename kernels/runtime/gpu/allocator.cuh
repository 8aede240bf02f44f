// Allocates for all streams of all GPUs, on any thread. See also spare_memory.h.
#pragma once

#include "kernels/runtime/stream.h"

namespace wavebrook::gpu {

// Each of these needs its GPU to be the thread's current one. The contents are undefined.
Result<Buffer> allocate_on(int gpu_index, size_t bytes, Memory memory);
int64_t free_bytes_on(int gpu_index);

}  // namespace wavebrook::gpu
