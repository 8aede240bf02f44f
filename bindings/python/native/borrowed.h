// Borrows another library's array for the time of a call.
#pragma once

#include "bindings/python/native/array.h"

namespace wavebrook::python {

// Gives the GPU that holds the array. It raises for an object that is no array, or one on another
// kind of device.
std::optional<int> gpu_of(const py::handle& array);

// A Borrowed must be made and destroyed under Python's lock.
class Borrowed {
 public:
  // Raises unless the array is a picture: rows, columns and perhaps channels, of a type that we
  // have. On a GPU, its producer makes it safe on `stream`, which is in DLPack's terms.
  Borrowed(const py::handle& array, std::optional<int> gpu, intptr_t stream);

  const StridedArray& elements() const { return elements_; }
  const Shape& shape() const { return shape_; }
  ElementType type() const { return {elements_.element_bytes, elements_.is_signed}; }
  // Raises unless the array's type has one of these names.
  void expect_type(std::initializer_list<std::string_view> names) const;

 private:
  void take_buffer(const py::handle& array);
  void take_capsule(const py::object& capsule);
  void describe(void* data, std::string_view type, const Shape& strides);

  std::shared_ptr<void> owner_;
  Shape shape_;
  StridedArray elements_;
};

// Gives DLPack's number for one of our own streams.
intptr_t number_of(const Stream& stream);

}  // namespace wavebrook::python
