// The manual page and the shell's completion are generated from the options themselves.
#pragma once

#include "codec/terminal/parser.h"

namespace wavebrook::app {

// `kind` is "man" or "bash".
Status print_generated(const std::string& kind, std::span<const Syntax> subcommands);

}  // namespace wavebrook::app
