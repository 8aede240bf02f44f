// What Ctrl+C and SIGTERM do to a job. It holds for the whole process, as a signal does.
#pragma once

#include "kernels/runtime/status.h"

namespace wavebrook::media {

enum class OnSignal {
  kDie,            // At once. The input can be read again, so nothing is lost.
  kFinishThenDie,  // The input is taken to have ended, and the output is kept as partial.
  kFinish,         // The same, but that is how the job is meant to end.
};

void set_on_signal(OnSignal action);
OnSignal on_signal();

// For a signal handler. Says whether to wait for the job to stop, which a later signal does not.
bool ask_to_stop(int signal);
// 0 until then.
int stop_signal();
inline bool is_stopping() { return stop_signal() != 0; }

// For opening an input, which fails if it is stopped before its first frame.
inline Status unless_stopped(const Status& opened) {
  if (opened.ok() || !is_stopping()) return opened;
  return {Status::Code::kStopped, "stopped before the first frame, so nothing is written"};
}

}  // namespace wavebrook::media
