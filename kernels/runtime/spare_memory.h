// Allocating and freeing a GPU's memory, or pinned memory, takes milliseconds and holds up every
// other thread that uses the GPU. Jobs that follow one another can pass their memory on instead.
#pragma once

#include <memory>

namespace wavebrook {

// Until the result is released, freed buffers are kept for later allocations of about their size.
std::shared_ptr<void> keep_freed_memory();

}  // namespace wavebrook
