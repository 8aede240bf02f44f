#pragma once

namespace wavebrook::app {

// All of `wavebrook`. Gives the exit status.
int run_subcommand(int argc, char** argv);

}  // namespace wavebrook::app
