// Another library's array, for the time of a call.
#pragma once

#include "bindings/python/native/array.h"

namespace wavebrook::python {

// The GPU that holds it. It raises for an object that is no array, or one on another kind of
// device.
std::optional<int> gpu_of(const py::handle& array);

// It must be made and destroyed under Python's lock.
class Borrowed {
 public:
  // For an array on a GPU, its producer makes it safe on `stream`, which is in DLPack's terms. It
  // raises unless it is a picture: rows, columns and perhaps channels, of a type that we have.
  Borrowed(const py::handle& array, std::optional<int> gpu, intptr_t stream);

  const StridedArray& elements() const { return elements_; }
  const Shape& shape() const { return shape_; }
  ElementType type() const { return {elements_.element_bytes, elements_.is_signed}; }
  // It raises unless the type is one of these.
  void expect_type(std::initializer_list<std::string_view> names) const;

 private:
  void take_buffer(const py::handle& array);
  void take_capsule(const py::object& capsule);
  void describe(void* data, std::string_view type, const Shape& strides);

  std::shared_ptr<void> owner_;
  Shape shape_;
  StridedArray elements_;
};

// DLPack's number for one of our own.
intptr_t number_of(const Stream& stream);

}  // namespace wavebrook::python
