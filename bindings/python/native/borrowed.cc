#include "bindings/python/native/borrowed.h"

#include <fmt/ranges.h>

namespace wavebrook::python {

std::optional<int> gpu_of(const py::handle& array) {
  const py::object ask = py::getattr(array, "__dlpack_device__", py::none());
  if (ask.is_none()) {
    if (PyObject_CheckBuffer(array.ptr()) != 0) return std::nullopt;
    throw py::type_error(fmt::format("expected an array, not {}", Py_TYPE(array.ptr())->tp_name));
  }
  const auto [type, index] = ask().cast<std::pair<int, int>>();
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost) return std::nullopt;
  if (type == gpu_device_type() || (type == kDLCUDAManaged && gpu_device_type() == kDLCUDA))
    return index;
  throw py::value_error(fmt::format(
      "the array is on a kind of device that this build cannot use: DLPack's number {}", type));
}

Borrowed::Borrowed(const py::handle& array, std::optional<int> gpu, intptr_t stream) {
  if (const std::optional<int> own = gpu_of(array); own != gpu)
    throw py::value_error(
        fmt::format("expected an array on {}, not on {}", place_name(gpu), place_name(own)));
  // NumPy lends no read-only array through this version of DLPack.
  if (!gpu && PyObject_CheckBuffer(array.ptr()) != 0) {
    take_buffer(array);
  } else {
    take_capsule(gpu ? py::module_::import("wavebrook._arrays").attr("lend")(array, *gpu, stream)
                     : array.attr("__dlpack__")());
  }
}

void Borrowed::take_buffer(const py::handle& array) {
  const auto buffer =
      std::make_shared<py::buffer_info>(py::reinterpret_borrow<py::buffer>(array).request());
  owner_ = buffer;
  shape_.assign(buffer->shape.begin(), buffer->shape.end());
  // NumPy is slow to name a type, so the usual ones are known by their codes.
  std::string type = buffer->format == "B" ? "uint8" : "uint16";
  if (buffer->format != "B" && buffer->format != "H")
    type = py::str(py::module_::import("numpy").attr("asarray")(array).attr("dtype"));
  describe(buffer->ptr, type, {buffer->strides.begin(), buffer->strides.end()});
}

void Borrowed::take_capsule(const py::object& capsule) {
  auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  if (managed == nullptr || PyCapsule_SetName(capsule.ptr(), "used_dltensor") != 0)
    throw py::error_already_set();
  owner_ = std::shared_ptr<DLManagedTensor>(managed, [](DLManagedTensor* taken) {
    if (taken->deleter != nullptr) taken->deleter(taken);
  });
  const DLTensor& tensor = managed->dl_tensor;
  shape_.assign(tensor.shape, tensor.shape + tensor.ndim);
  const int bytes = tensor.dtype.bits / 8;
  Shape strides = dense_strides(shape_, bytes);
  if (tensor.strides != nullptr) {
    for (int i = 0; i < tensor.ndim; ++i) strides[i] = tensor.strides[i] * bytes;
  }
  constexpr std::string_view kKinds[] = {"int",    "uint",    "float", "handle",
                                         "bfloat", "complex", "bool",  "float"};
  describe(static_cast<uint8_t*>(tensor.data) + tensor.byte_offset,
           fmt::format("{}{}", kKinds[std::min<size_t>(tensor.dtype.code, std::size(kKinds) - 1)],
                       tensor.dtype.bits * tensor.dtype.lanes),
           strides);
}

void Borrowed::describe(void* data, std::string_view type, const Shape& strides) {
  constexpr ElementType kTypes[] = {{1, false}, {2, false}, {2, true}, {4, true}};
  const ElementType* known = std::ranges::find(kTypes, type, &ElementType::name);
  if (known == std::end(kTypes))
    throw py::type_error(fmt::format(
        "the array is {}, but pictures are uint8 or uint16, and nothing is converted", type));
  if (shape_.size() != 2 && shape_.size() != 3)
    throw py::value_error(
        fmt::format("expected rows, columns and perhaps channels, not the shape ({})",
                    fmt::join(shape_, ", ")));
  const int64_t channels = shape_.size() == 3 ? shape_[2] : 1;
  if (channels < 1 || channels > 4)
    throw py::value_error(
        fmt::format("expected 1 to 4 channels as the last dimension, not the shape ({})",
                    fmt::join(shape_, ", ")));
  if (const Status size = check_picture_size(shape_[1], shape_[0]); !size.ok())
    throw py::value_error(size.message());
  elements_ = strided_array(data, *known, shape_, strides);
  if (!library::has_aligned_elements(elements_))
    throw py::value_error("the array's elements are not aligned; pass a copy of it");
}

void Borrowed::expect_type(std::initializer_list<std::string_view> names) const {
  if (std::ranges::count(names, type().name()) == 0)
    throw py::type_error(
        fmt::format("expected an array of {}, not of {}", fmt::join(names, " or "), type().name()));
}

intptr_t number_of(const Stream& stream) {
  const auto gpu = keep_current_gpu();
  return reinterpret_cast<intptr_t>(stream.bind_cuda().stream);
}

}  // namespace wavebrook::python
