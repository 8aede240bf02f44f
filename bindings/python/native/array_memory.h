// The memory of results is used again, as fresh memory would cost more than most kernels do.
//
// DLPack does not say on which streams a consumer may still be reading when it lets go of an array.
// So a GPU's memory comes back only once the whole GPU has been waited for, on a thread of its own.
#pragma once

#include "kernels/runtime/stream.h"

namespace wavebrook::python {

// Gives memory on the GPU, or without one on the host, for work on this stream. Any thread may let
// go of it.
Result<std::shared_ptr<Buffer>> take_array_memory(Stream& stream, size_t bytes,
                                                  std::optional<int> gpu);

// Waits for the threads that bring memory back, which must end before the GPU's runtime does.
void settle_array_memory();

}  // namespace wavebrook::python
