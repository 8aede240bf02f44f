#include "bindings/python/native/array.h"

#include <fmt/ranges.h>

#include "bindings/python/native/array_memory.h"
#include "kernels/runtime/foreign_work.h"

namespace wavebrook::python {
namespace {

std::pair<int, int> dlpack_device(const Array& array) {
  return {array.gpu ? gpu_device_type() : kDLCPU, array.gpu.value_or(0)};
}

// DLPack takes no stream to mean the default one, and -1 to mean that the consumer sees to the
// order.
void make_safe_on(const Array& array, std::optional<intptr_t> stream) {
  if (!array.gpu && stream.value_or(-1) != -1)
    throw py::buffer_error("an array in host memory has no stream");
  if (!array.ready || stream == -1) return;
  if (!shares_streams()) return work([&] { return array.ready->wait(); });
  const auto gpu = keep_current_gpu();
  value_or_raise(
      make_foreign_stream_wait(reinterpret_cast<void*>(stream.value_or(0)), *array.ready));
}

Result<Array> copy_of(const Array& array, bool is_on_gpu) {
  const std::unique_ptr<Stream> stream =
      WB_TRY(Stream::open({array.gpu ? Backend::kGpu : Backend::kCpu, array.gpu.value_or(0)}));
  Array copy = WB_TRY(Array::create(*stream, array.shape, array.type, is_on_gpu));
  if (array.ready) stream->follow(*array.ready);
  stream->copy(copy.data, array.data, array.shape[0] * array.strides()[0]);
  WB_TRY(stream->wait());
  return copy;
}

// This is DLManagedTensorVersioned of DLPack 1.0, which Debian's header is too old to have.
struct VersionedTensor {
  uint32_t major = 1, minor = 0;
  void* manager_ctx = nullptr;
  void (*deleter)(VersionedTensor*) = nullptr;
  uint64_t flags = 0;
  DLTensor dl_tensor{};
};

template <class Managed>
py::capsule capsule_of(const Array& array, Managed managed) {
  static constexpr const char* kName =
      std::is_same_v<Managed, VersionedTensor> ? "dltensor_versioned" : "dltensor";
  struct Exported {
    Array array;
    Shape strides;
    Managed tensor;
  };
  auto* exported = new Exported{array, array.strides(), managed};
  for (int64_t& stride : exported->strides) stride /= array.type.bytes;
  const DLDataType type{static_cast<uint8_t>(array.type.is_signed ? kDLInt : kDLUInt),
                        static_cast<uint8_t>(8 * array.type.bytes), 1};
  Managed& tensor = exported->tensor;
  tensor.dl_tensor = {
      array.data,
      {static_cast<DLDeviceType>(dlpack_device(array).first), array.gpu.value_or(0)},
      static_cast<int>(array.shape.size()),
      type,
      exported->array.shape.data(),
      exported->strides.data()};
  tensor.manager_ctx = exported;
  tensor.deleter = [](Managed* taken) { delete static_cast<Exported*>(taken->manager_ctx); };
  // A consumer takes the capsule over by changing its name.
  return py::reinterpret_steal<py::capsule>(PyCapsule_New(&tensor, kName, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kName) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kName));
    unused->deleter(unused);
  }));
}

py::capsule to_capsule(const Array& given, std::optional<intptr_t> stream,
                       std::optional<std::pair<int, int>> max_version,
                       std::optional<std::pair<int, int>> device, std::optional<bool> copies) {
  constexpr uint64_t kIsCopied = 2;
  const bool moves = device.value_or(dlpack_device(given)) != dlpack_device(given);
  if (moves && (device->first != kDLCPU || copies == false))
    throw py::buffer_error(fmt::format("the array is on {}, and can only be copied to the host",
                                       place_name(given.gpu)));
  const bool is_copied = moves || copies == true;
  const Array array = is_copied ? work([&] { return copy_of(given, given.gpu && !moves); }) : given;
  make_safe_on(array, stream);
  if (!max_version || max_version->first < 1) return capsule_of(array, DLManagedTensor{});
  return capsule_of(array, VersionedTensor{.flags = is_copied ? kIsCopied : 0});
}

py::object to_numpy(const Array& given) {
  const Array array = given.gpu ? work([&] { return copy_of(given, false); }) : given;
  const py::dict interface(
      py::arg("version") = 3, py::arg("shape") = py::tuple(py::cast(array.shape)),
      py::arg("typestr") = fmt::format("<{}{}", array.type.is_signed ? 'i' : 'u', array.type.bytes),
      py::arg("data") = py::make_tuple(reinterpret_cast<uintptr_t>(array.data), false));
  return py::module_::import("numpy").attr("asarray")(py::module_::import("types").attr(
      "SimpleNamespace")(py::arg("__array_interface__") = interface, py::arg("owner") = array));
}

}  // namespace

Result<Array> Array::create(Stream& stream, Shape shape, ElementType type, bool is_on_gpu) {
  size_t bytes = type.bytes;
  for (const int64_t side : shape) bytes *= side;
  std::optional<int> gpu;
  if (is_on_gpu) gpu = stream.device().gpu_index;
  const std::shared_ptr<Buffer> memory = WB_TRY(take_array_memory(stream, bytes, gpu));
  return Array{memory, memory->data(), std::move(shape), type, gpu};
}

Shape dense_strides(const Shape& shape, int element_bytes) {
  Shape steps(shape.size(), element_bytes);
  for (auto i = std::ssize(shape) - 1; i > 0; --i) steps[i - 1] = steps[i] * shape[i];
  return steps;
}

StridedArray strided_array(void* data, ElementType type, const Shape& shape, const Shape& strides) {
  const Size size{static_cast<int>(shape[1]), static_cast<int>(shape[0])};
  const int channels = shape.size() > 2 ? static_cast<int>(shape[2]) : 1;
  const int64_t channel_step = channels > 1 ? strides[2] : type.bytes;
  auto* first = static_cast<uint8_t*>(data);
  return {first, type.bytes, type.is_signed, size, channels, strides[0], strides[1], channel_step};
}

Array Array::item(int64_t index) const {
  return {memory, data + index * strides()[0], {shape.begin() + 1, shape.end()}, type, gpu, ready};
}

Status complete(Stream& stream, std::span<Array> arrays) {
  if (arrays.empty() || !arrays[0].gpu) return stream.wait();
  const std::shared_ptr<const Event> ready = WB_TRY(stream.mark());
  for (Array& array : arrays) array.ready = ready;
  return {};
}

DLDeviceType gpu_device_type() { return gpu_toolchain() == "hip" ? kDLROCM : kDLCUDA; }

bool shares_streams() { return gpu_toolchain() != "hip"; }

std::string place_name(std::optional<int> gpu) {
  return gpu ? fmt::format("cuda:{}", *gpu) : "cpu";
}

void define_array(py::module_& module) {
  py::class_<Array>(module, "Array",
                    "A result on the host or a GPU. The from_dlpack of PyTorch, CuPy, JAX or NumPy "
                    "takes it without a copy.")
      .def_property_readonly("shape",
                             [](const Array& array) { return py::tuple(py::cast(array.shape)); })
      .def_property_readonly("dtype",
                             [](const Array& array) {
                               return py::module_::import("numpy").attr("dtype")(array.type.name());
                             })
      .def_property_readonly("device", [](const Array& array) { return place_name(array.gpu); })
      .def("numpy", to_numpy, "As a NumPy array. From a GPU, that is a copy.")
      .def("__array__",
           [](const Array& array, const py::args& args, const py::kwargs& keywords) {
             if (array.gpu)
               throw py::type_error("the array is on a GPU; Array.numpy() copies it to the host");
             return to_numpy(array).attr("__array__")(*args, **keywords);
           })
      .def("__dlpack__", to_capsule, py::arg("stream") = py::none(), py::kw_only(),
           py::arg("max_version") = py::none(), py::arg("dl_device") = py::none(),
           py::arg("copy") = py::none())
      .def("__dlpack_device__", dlpack_device)
      .def("__len__", [](const Array& array) { return array.shape[0]; })
      .def("__getitem__",
           [](const Array& array, int64_t index) {
             if (array.shape.size() < 3)
               throw py::type_error(
                   "only a stack of pictures takes an index; use from_dlpack first");
             if (index < -array.shape[0] || index >= array.shape[0])
               throw py::index_error("the index is out of range");
             return array.item(index < 0 ? index + array.shape[0] : index);
           })
      .def("__repr__", [](const Array& array) {
        return fmt::format("<wavebrook.Array of {} {} on {}>", fmt::join(array.shape, "x"),
                           array.type.name(), place_name(array.gpu));
      });
}

}  // namespace wavebrook::python
