// Handles signals, exceptions and the exit status for both programs.
#pragma once

#include <functional>
#include <stop_token>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Runs the program, prints its error, and gives the exit status.
int run_program(const std::function<Status()>& program);

// From now on the program ends without a message if its reader does, as `head` may.
void end_quietly_if_unread();

// At first Ctrl+C and SIGTERM end the process at once, as its input can be read again.
enum class OnSignal {
  kDie,
  kFinishThenDie,  // The input is taken to have ended, and the output is kept as partial.
  kFinish,         // The input is taken to have ended, which is how the job is meant to end.
};

// From now on those signals request the token. A signal handler does that, so the token must only
// be polled: a callback on it would run in the handler.
std::stop_token stop_on_signal(OnSignal action);

}  // namespace wavebrook
