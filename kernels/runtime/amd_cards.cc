#include "kernels/runtime/amd_cards.h"

#include <fstream>

namespace wavebrook {

Status check_amd_cards(std::string_view targets, const std::filesystem::path& nodes) {
  std::error_code ignored;
  for (const std::filesystem::directory_entry& node :
       std::filesystem::directory_iterator(nodes, ignored)) {
    std::ifstream properties(node.path() / "properties");
    std::string key;
    for (uint64_t version = 0; properties >> key >> version;) {
      // A CPU has version 0.
      if (key != "gfx_target_version" || version == 0) continue;
      const std::string name =
          fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
      if (fmt::format("{} ", targets).find(name + " ") == std::string::npos)
        return failure(
            "no GPU: this build has no code for {}; add it to WAVEBROOK_HIP_TARGETS and rebuild",
            name);
    }
  }
  return {};
}

}  // namespace wavebrook
