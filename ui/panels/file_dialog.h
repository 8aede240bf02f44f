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
    std::function<void()> draw_remark;   // The remark is optional.
    std::function<bool()> takes_folder;  // So is this.
  };

  // `suggestion` is a file, or a folder that ends in a slash.
  FileDialog(Purpose purpose, const std::filesystem::path& suggestion);

  // Says whether the dialog is still open.
  bool draw(std::span<const Keystroke> keys);

 private:
  struct FolderEntry {
    bool is_file;
    std::string name;

    // NOLINTNEXTLINE(modernize-use-nullptr): the check misreads a defaulted comparison.
    auto operator<=>(const FolderEntry&) const = default;
  };

  void enter(const std::filesystem::path& folder);
  // Says whether a file was double-clicked.
  bool draw_entries();
  // Says whether a file has been chosen.
  bool accept();

  Purpose purpose_;
  std::filesystem::path folder_;
  std::vector<FolderEntry> entries_;
  std::filesystem::path suggestion_;
  std::string name_, warning_;
  std::filesystem::path warned_of_;  // A second try replaces this existing file.
  bool wants_focus_ = true;
};

}  // namespace wavebrook::ui
