// Sorts 32-bit keys, alone or with a 32-bit value each. Every backend calls a library.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Equal keys are ordered by their values, so the result does not depend on the algorithm.
constexpr uint64_t with_value(uint32_t key, uint32_t value) { return uint64_t{key} << 32 | value; }

Status reference_sort(Stream&, const AnyPlane& from, const AnyPlane& to, Buffer& scratch);
Status cpu_sort(Stream&, const AnyPlane& from, const AnyPlane& to, Buffer& scratch);
Status gpu_sort(Stream&, const AnyPlane& from, const AnyPlane& to, Buffer& scratch);

// Queues the work on two distinct planes of one row, with 32 bits for keys or 64 with values.
// `scratch` grows as needed.
inline Status sort(Stream& stream, const AnyPlane& from, const AnyPlane& to, Buffer& scratch) {
  return for_backend(stream.backend(), reference_sort, cpu_sort, WB_IF_GPU(gpu_sort))(stream, from,
                                                                                      to, scratch);
}

template <class Function>
auto with_key_type(const PlaneFormat& format, Function function) {
  return format.bit_depth > 32 ? function(uint64_t{}) : function(uint32_t{});
}

}  // namespace wavebrook
