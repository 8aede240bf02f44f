// For sharing a GPU with another library, whose streams are not ours. A build without GPU code
// never has cause to call these.
#pragma once

#include "kernels/runtime/stream.h"

namespace wavebrook {

// Later work on that stream of CUDA or HIP waits for the event. The host does not.
Status make_foreign_stream_wait(void* stream, const Event& event);

// Waits for all that has been queued on any stream of the GPU.
Status wait_for_whole_gpu(int gpu_index);

}  // namespace wavebrook
