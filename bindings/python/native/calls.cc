#include "bindings/python/native/calls.h"

#include <pthread.h>
#include <unistd.h>

#include <thread>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook::python {
namespace {

std::atomic<int> threads_at_work = 0;
std::atomic<bool> is_exiting = false;
thread_local bool is_exiting_thread = false;

// Python ends a daemon thread that wants its lock too late by unwinding it, which would abort the
// process in a destructor. The thread sleeps until the process ends instead.
struct SleepIfUnwound {
  ~SleepIfUnwound() {
    while (is_unwound) pause();
  }

  bool is_unwound = true;
};

[[gnu::noinline]] void take_lock(PyThreadState* state) {
  SleepIfUnwound guard;
  PyEval_RestoreThread(state);
  guard.is_unwound = false;
}

}  // namespace

Unlocked::Unlocked() {
  // A forked process has none of its parent's other threads.
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { threads_at_work = 0; });
  ++threads_at_work;
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  take_lock(state_);
  --threads_at_work;
}

void stop_other_threads() {
  // A thread that waits for an idle pipe cannot be stopped.
  constexpr double kMaxWaitMs = 2000;
  is_exiting_thread = true;
  is_exiting = true;
  const Unlocked unlocked;
  const Stopwatch stopwatch;
  while (threads_at_work > 1 && stopwatch.ms() < kMaxWaitMs)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

Status check_exit() { return is_exiting && !is_exiting_thread ? cancelled() : Status(); }

void raise(const Status& status) {
  if (!check_exit().ok()) PyErr_SetNone(PyExc_SystemExit);
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  if (status.code() != Status::Code::kBadUsage && status.code() != Status::Code::kBeyondLimit)
    throw Failure(status.message());
  PyErr_SetObject(PyExc_ValueError, text_of(status.message()).ptr());
  throw py::error_already_set();
}

Status check_signals() {
  constexpr double kBetweenChecksMs = 50;
  thread_local Stopwatch since_check;
  WB_TRY(check_exit());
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

py::list Notes::take() { return take_notes(notes_); }

py::list take_notes(NoteList& notes) {
  py::list taken;
  for (const std::string& line : notes.take_new()) taken.append(text_of(line));
  return taken;
}

py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

}  // namespace wavebrook::python
