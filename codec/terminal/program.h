#pragma once

#include <functional>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Handles signals and exceptions around it, prints its error, and gives the exit status.
int run_program(const std::function<Status()>& program);

// For a job that runs until it is stopped: Ctrl+C and SIGTERM then end it properly, with status 0.
void finish_on_signals();

}  // namespace wavebrook
