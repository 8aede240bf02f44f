// The one way from an operation's name to its three implementations.
#pragma once

#include <type_traits>
#include <utility>

#include "kernels/runtime/stream.h"

// A build without GPU code can open no GPU stream, so it never calls the null.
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

// Declares reference_NAME, cpu_NAME and gpu_NAME with this signature, whose first parameter is a
// stream. NAME itself calls the one that belongs to the stream's backend.
#define WB_OPERATION(name, ...)                                                                   \
  std::type_identity_t<__VA_ARGS__> reference_##name, cpu_##name, gpu_##name;                     \
  inline constexpr Dispatch<__VA_ARGS__>::To<reference_##name, cpu_##name, WB_IF_GPU(gpu_##name)> \
      name

namespace wavebrook {

// For an operation that gives an object with buffers of its own.
template <class Object>
Result<std::unique_ptr<Object>> prepared(std::unique_ptr<Object> object) {
  WB_TRY(object->prepare());
  return object;
}

template <class Signature>
struct Dispatch;

template <class Return, class... Parameters>
struct Dispatch<Return(Stream&, Parameters...)> {
  using Function = Return (*)(Stream&, Parameters...);

  template <Function... kByBackend>
  struct To {
    Return operator()(Stream& stream, Parameters... arguments) const {
      const Function functions[] = {kByBackend...};
      return functions[static_cast<int>(stream.backend())](stream,
                                                           std::forward<Parameters>(arguments)...);
    }
  };
};

}  // namespace wavebrook
