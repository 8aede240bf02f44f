// Stands in for rocPRIM's sort, which is not ours to test.
#pragma once

#include <algorithm>

#include "tests/emulator/runtime.h"

namespace rocprim {

template <class Key>
hipError_t radix_sort_keys(void* scratch, size_t& bytes, const Key* from, Key* to, uint32_t count,
                           int /*first_bit*/, int /*end_bit*/, hipStream_t /*stream*/) {
  bytes = 1;
  if (scratch != nullptr) std::sort(to, std::copy_n(from, count, to));
  return hipSuccess;
}

}  // namespace rocprim
