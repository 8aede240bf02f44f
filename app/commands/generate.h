// Generates a link's key, or from the options themselves the manual page or the shell's completion.
#pragma once

#include "codec/media/files/staged_file.h"
#include "codec/terminal/parser.h"

namespace wavebrook::app {

// `kind` is "man", "bash" or "key".
Status generate_file(const std::string& kind, media::Destination output,
                     std::span<const Syntax> subcommands);

}  // namespace wavebrook::app
