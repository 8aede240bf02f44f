#include "bindings/python/native/calls.h"

#include "kernels/runtime/stopwatch.h"

namespace wavebrook::python {

void raise(const Status& status) {
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  if (status.code() != Status::Code::kBadUsage && status.code() != Status::Code::kBeyondLimit)
    throw Failure(status.message());
  PyErr_SetObject(PyExc_ValueError, text_of(status.message()).ptr());
  throw py::error_already_set();
}

Status check_signals() {
  constexpr double kBetweenChecksMs = 50;
  thread_local Stopwatch since_check;
  if (since_check.ms() < kBetweenChecksMs) return {};
  since_check = {};
  const py::gil_scoped_acquire acquired;
  return PyErr_Occurred() == nullptr && PyErr_CheckSignals() == 0 ? Status() : cancelled();
}

Observer interruptible() {
  std::stop_source source;
  const auto on_progress = [source](const Progress& /*progress*/) mutable {
    if (!check_signals().ok()) source.request_stop();
  };
  return {.on_progress = on_progress, .stop = source.get_token()};
}

py::list Notes::take() {
  py::list taken;
  for (const std::string& line : notes_.take_new()) taken.append(text_of(line));
  return taken;
}

py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

}  // namespace wavebrook::python
