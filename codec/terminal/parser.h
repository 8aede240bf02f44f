// This is the only code that knows the option parser.
#pragma once

#include <span>

#include "codec/core/options.h"

namespace wavebrook {

struct Syntax {
  std::string name, help;
  Options options;
};

// Fills in the options' targets. Gives the program or subcommand to run, or null if help or the
// version has been printed.
Result<const Syntax*> parse_arguments(int argc, char** argv, const Syntax& program,
                                      std::span<const Syntax> subcommands = {});

}  // namespace wavebrook
