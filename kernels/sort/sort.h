// Sorts 32-bit keys, alone or with a 32-bit value each. Every backend calls a library.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Equal keys are ordered by their values, so the result does not depend on the algorithm.
constexpr uint64_t with_value(uint32_t key, uint32_t value) { return uint64_t{key} << 32 | value; }

// Queues the work on two distinct planes of one row, with 32 bits for keys or 64 with values.
// `scratch` grows as needed.
WB_OPERATION(sort, Status(Stream&, const AnyPlane& from, const AnyPlane& to, Buffer& scratch));

template <class Function>
auto with_key_type(const PlaneFormat& format, Function function) {
  return format.bit_depth > 32 ? function(uint64_t{}) : function(uint32_t{});
}

}  // namespace wavebrook
