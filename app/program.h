#pragma once

#include <functional>

#include "kernels/runtime/status.h"

namespace wavebrook::app {

// Handles signals and exceptions around it, prints its error, and gives the exit status.
int run_program(const std::function<Status()>& program);

}  // namespace wavebrook::app
