// What the programs remember between runs lies where the XDG base directory specification says.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace wavebrook {

// The folder may not exist yet.
inline std::filesystem::path state_folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && state[0] == '/') return std::filesystem::path(state) / "wavebrook";
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home != nullptr ? home : "/") / ".local/state/wavebrook";
}

}  // namespace wavebrook
