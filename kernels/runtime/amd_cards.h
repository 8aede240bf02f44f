// AMD's cards as the kernel's driver lists them, which can be read without starting HIP.
#pragma once

#include <filesystem>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Fails for a card whose architecture, such as gfx90a, is not among the words of `targets`.
Status check_amd_cards(std::string_view targets,
                       const std::filesystem::path& nodes = "/sys/class/kfd/kfd/topology/nodes");

}  // namespace wavebrook
