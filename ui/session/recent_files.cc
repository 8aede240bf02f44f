#include "ui/session/recent_files.h"

#include <filesystem>
#include <fstream>

namespace wavebrook::ui {
namespace {

// The list lies where the XDG base directory specification says. Each name ends in a zero byte.
std::filesystem::path recent_list() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state == '/') return std::filesystem::path(state) / "wavebrook/recent";
  return home != nullptr ? std::filesystem::path(home) / ".local/state/wavebrook/recent" : "";
}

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
