// Chooses a file to open or to write.
#pragma once

#include <filesystem>
#include <functional>

#include "ui/toolkit/window.h"

namespace wavebrook::ui {

class FileDialog {
 public:
  struct Purpose {
    std::string title, verb;
    bool writes;
    std::function<void(const media::Destination&)> on_chosen;
    std::function<void()> draw_remark;  // May be empty.
  };

  // `suggestion` is a file, or a folder that ends in a slash.
  FileDialog(Purpose purpose, const std::filesystem::path& suggestion);

  // Says whether it is still open.
  bool draw(std::span<const Keystroke> keys);

 private:
  struct Entry {
    bool is_file;
    std::string name;

    bool operator<(const Entry& other) const {
      return std::tie(is_file, name) < std::tie(other.is_file, other.name);
    }
  };

  void enter(const std::filesystem::path& folder);
  // Says whether a file was double-clicked.
  bool draw_entries();
  // Says whether a file has been chosen.
  bool accept();

  Purpose purpose_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string name_, warning_;
  std::filesystem::path warned_of_;  // An existing file, which a second try replaces.
  bool wants_focus_ = true;
};

}  // namespace wavebrook::ui
