// The names of the videos that were opened last are kept in the user's state folder.
#pragma once

#include <string>
#include <vector>

namespace wavebrook::ui {

// Gives the recent files that still exist, the latest first.
std::vector<std::string> recent_files();
// The list is only a convenience, so a failure to keep it is passed over.
void add_recent_file(const std::string& path);

}  // namespace wavebrook::ui
