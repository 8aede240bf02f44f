// Finds the files for a job that is given a folder.
#pragma once

#include <filesystem>
#include <vector>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Gives all files below the folder, sorted, but for hidden ones and those below `excluded`.
Result<std::vector<std::filesystem::path>> list_folder(const std::filesystem::path& folder,
                                                       const std::filesystem::path& excluded = {});
// Sidecars are what cameras and people leave beside their videos. Pipes and devices count too.
bool is_sidecar(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
// Gives 0 for anything that has no size.
int64_t size_of_file(const std::string& path);
// Gives the size of a file, or for a scan's folder that of its frames and its sound.
int64_t size_of_source(const std::string& path);

}  // namespace wavebrook
