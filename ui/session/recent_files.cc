#include "ui/session/recent_files.h"

#include <fstream>

#include "codec/core/state_folder.h"

namespace wavebrook::ui {
namespace {

// Each name in the list ends in a zero byte.
std::filesystem::path recent_list() { return state_folder() / "recent"; }

}  // namespace

std::vector<std::string> recent_files() {
  std::vector<std::string> paths;
  std::ifstream file(recent_list());
  std::error_code ignored;
  for (std::string path; std::getline(file, path, '\0');) {
    if (std::filesystem::exists(path, ignored)) paths.push_back(path);
  }
  return paths;
}

void add_recent_file(const std::string& path) {
  constexpr size_t kMaxFiles = 8;
  std::vector<std::string> paths = recent_files();
  std::erase(paths, path);
  paths.insert(paths.begin(), path);
  paths.resize(std::min(paths.size(), kMaxFiles));
  std::error_code ignored;
  std::filesystem::create_directories(recent_list().parent_path(), ignored);
  std::ofstream file(recent_list());
  for (const std::string& one : paths) file << one << '\0';
}

}  // namespace wavebrook::ui
