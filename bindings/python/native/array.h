// We give these arrays to Python, through DLPack or as NumPy's.
#pragma once

#include <dlpack/dlpack.h>

#include "bindings/python/native/calls.h"
#include "codec/library/array_kernels.h"

namespace wavebrook::python {

using Shape = std::vector<int64_t>;

struct ElementType {
  std::string_view name() const { return library::element_type_name(bytes, is_signed); }

  int bytes = 1;
  bool is_signed = false;
};

// Gives the strides, in bytes, of an array without gaps.
Shape dense_strides(const Shape& shape, int element_bytes);
// The shape is rows, columns and perhaps channels.
StridedArray strided_array(void* data, ElementType type, const Shape& shape, const Shape& strides);

// An Array has no gaps, and its copies share its memory.
struct Array {
  static Result<Array> create(Stream& stream, Shape shape, ElementType type, bool is_on_gpu);

  Shape strides() const { return dense_strides(shape, type.bytes); }
  StridedArray strided() const { return strided_array(data, type, shape, strides()); }
  Array item(int64_t index) const;

  std::shared_ptr<Buffer> memory;
  uint8_t* data;
  Shape shape;
  ElementType type;
  std::optional<int> gpu;
  std::shared_ptr<const Event> ready;  // An array without this event is complete.
};

// Marks arrays whose work has all been queued. For arrays in host memory, it waits for that work.
Status complete(Stream& stream, std::span<Array> arrays);

// Gives the kind of GPU that this build runs on.
DLDeviceType gpu_device_type();
// Says whether other libraries can use our streams and events. With HIP, each may have a runtime of
// its own.
bool shares_streams();
std::string place_name(std::optional<int> gpu);

}  // namespace wavebrook::python
