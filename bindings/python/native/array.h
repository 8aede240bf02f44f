// The arrays that we give to Python, through DLPack or as NumPy's.
#pragma once

#include <dlpack/dlpack.h>

#include "bindings/python/native/calls.h"
#include "kernels/convert/strided.h"

namespace wavebrook::python {

using Shape = std::vector<int64_t>;

struct ElementType {
  std::string_view name() const {
    return bytes == 1 ? "uint8" : bytes == 4 ? "int32" : is_signed ? "int16" : "uint16";
  }

  int bytes = 1;
  bool is_signed = false;
};

// It has no gaps. Copies share the memory.
struct Array {
  static Result<Array> create(Stream& stream, Shape shape, ElementType type, bool is_on_gpu);

  // Of one with two or three dimensions.
  StridedArray strided() const;
  // In bytes.
  Shape strides() const;
  Array item(int64_t index) const;

  std::shared_ptr<Buffer> memory;
  uint8_t* data;
  Shape shape;
  ElementType type;
  std::optional<int> gpu;
  std::shared_ptr<const Event> ready;  // Without one, it is complete.
};

// Call once all work on them is queued. For host memory it waits.
Status complete(Stream& stream, std::span<Array> arrays);

// The kind of GPU that this build runs on.
DLDeviceType gpu_device_type();
std::string place_name(std::optional<int> gpu);

}  // namespace wavebrook::python
