// How work is done for Python: without its lock, and with errors as its exceptions.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "codec/pipeline/request.h"

namespace wavebrook::python {

namespace py = pybind11;

// It becomes wavebrook.Error.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void raise(const Status& status);

template <class Outcome>
auto value_or_raise(Outcome outcome) {
  if (!outcome.ok()) raise(outcome.status());
  return std::move(outcome).value();
}

// Lets go of Python's lock while it lasts.
class Unlocked : Immovable {
 public:
  Unlocked();
  ~Unlocked();

 private:
  PyThreadState* state_;
};

// Call it as the interpreter begins to exit. The work of daemon threads is then cancelled with
// SystemExit, so that none runs while the libraries are taken down.
void stop_other_threads();
Status check_exit();

// `step` gives a Status or a Result, and must not touch Python's objects.
template <class Step>
auto work(Step step) {
  return value_or_raise([&] {
    const Unlocked unlocked;
    const auto gpu = keep_current_gpu();
    return without_exceptions([&]() -> decltype(step()) {
      WB_TRY(check_exit());
      return step();
    });
  }());
}

// Ending a job waits for threads, which may need Python's lock to end.
template <class Pointer>
void close_job(Pointer& job) {
  const Unlocked unlocked;
  const auto gpu = keep_current_gpu();
  job.reset();
}

// Long work calls it. It fails once a signal's handler has raised, and work() then passes that on.
Status check_signals();
// Gives an observer that cancels the work once check_signals() fails.
Observer interruptible();

// Keeps the lines that any thread has to say, each once, until Python takes them as warnings.
class Notes {
 public:
  Notify notifier() { return notes_.notifier(); }
  py::list take();

 private:
  NoteList notes_;
};

py::list take_notes(NoteList& notes);

// Messages hold file names, which need not be UTF-8.
py::str text_of(const std::string& bytes);

void define_array(py::module_& module);
void define_kernels(py::module_& module);
void define_coding(py::module_& module);
void define_compare(py::module_& module);
void define_reading(py::module_& module);
void define_writing(py::module_& module);

}  // namespace wavebrook::python
