// Copies between arrays of integers that lie in memory in any way, as those of NumPy or PyTorch
// may.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// Rows, columns and channels. Its elements lie at multiples of their size.
struct StridedArray {
  static StridedArray of(const AnyPlane& plane, bool is_signed = false) {
    return {plane.data, plane.sample_bytes(), is_signed,           plane.size,
            1,          plane.stride,         plane.sample_bytes()};
  }

  constexpr uint8_t* at(int x, int y, int channel) const {
    return data + y * row_step + x * column_step + channel * channel_step;
  }
  constexpr StridedArray channel(int first, int count = 1) const {
    return {at(0, 0, first), element_bytes, is_signed,   size,
            count,           row_step,      column_step, channel_step};
  }

  uint8_t* data = nullptr;
  int element_bytes = 1;  // 1, 2 or 4.
  bool is_signed = false;
  Size size;
  int channels = 1;
  std::ptrdiff_t row_step = 0, column_step = 0, channel_step = 0;  // In bytes, and of any sign.
};

// Calls `function` with a zero of the elements' type.
template <class Function>
void with_element_type(const StridedArray& array, Function function) {
  if (array.element_bytes == 1) return function(uint8_t{});
  if (array.element_bytes == 4) return function(int32_t{});
  array.is_signed ? function(int16_t{}) : function(uint16_t{});
}

// Queues the work, for the shape of `to`. A value that does not fit keeps its low bits.
WB_OPERATION(copy_strided, void(Stream&, const StridedArray& from, const StridedArray& to));

}  // namespace wavebrook
