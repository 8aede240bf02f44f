#pragma once

namespace wavebrook::app {

// Runs `wavebrook`, and gives the exit status.
int run_subcommand(int argc, char** argv);

}  // namespace wavebrook::app
