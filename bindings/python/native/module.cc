#include "bindings/python/native/array.h"
#include "bindings/python/native/array_memory.h"
#include "kernels/runtime/check_range.h"

PYBIND11_MODULE(_native, module) {
  using namespace wavebrook;
  using namespace wavebrook::python;
  static PyObject* const error = PyErr_NewExceptionWithDoc(
      "wavebrook.Error", "A file, a stream or a GPU has failed. The message names the cause.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = py::handle(error);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Failure& failed) {
      PyErr_SetObject(error, text_of(failed.what()).ptr());
    }
  });
  module.attr("VERSION") = WAVEBROOK_VERSION;
  // DLPack's number for it. HIP's is no stream that we could borrow.
  module.attr("DEFAULT_STREAM") = gpu_toolchain() == "cuda" ? 1 : 0;
  module.attr("SHARES_STREAMS") = shares_streams();
  module.def("limit_threads", [](int threads) {
    value_or_raise(check_range("threads", threads, 1, 1024));
    limit_threads(threads);
  });
  module.def("settle", settle_array_memory, py::call_guard<py::gil_scoped_release>());
  module.def("stop_other_threads", stop_other_threads);
  define_array(module);
  define_kernels(module);
  define_coding(module);
  define_compare(module);
  define_reading(module);
  define_writing(module);
}
