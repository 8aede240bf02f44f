// Picks one of an operation's three implementations.
#pragma once

#include <type_traits>

#include "kernels/runtime/device.h"

// A build without GPU code can open no GPU stream, so it never picks the null.
#if WAVEBROOK_HAS_GPU
#define WB_IF_GPU(function) function
#else
#define WB_IF_GPU(function) nullptr
#endif

// For a template that each backend compiles for itself, and that calls a GPU's own functions there.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define WB_SHARED __attribute__((device))
#else
#define WB_SHARED
#endif

namespace wavebrook {

template <class Function>
Function* for_backend(Backend backend, Function* reference, Function* cpu,
                      std::type_identity_t<Function>* gpu) {
  if (backend == Backend::kReference) return reference;
  return backend == Backend::kCpu ? cpu : gpu;
}

}  // namespace wavebrook
