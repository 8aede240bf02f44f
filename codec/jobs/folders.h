// What a job that is given a folder finds in it.
#pragma once

#include <filesystem>
#include <vector>

#include "kernels/runtime/status.h"

namespace wavebrook {

// All files below it, sorted, but for hidden ones and those below `excluded`.
Result<std::vector<std::filesystem::path>> list_folder(const std::filesystem::path& folder,
                                                       const std::filesystem::path& excluded = {});
// What cameras and people leave beside their videos, and pipes and devices.
bool is_sidecar(const std::filesystem::path& path);
// 0 if it has none.
int64_t size_of_file(const std::string& path);

}  // namespace wavebrook
