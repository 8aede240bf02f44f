#include "ui/panels/file_dialog.h"

#include <imgui_stdlib.h>

#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {

namespace fs = std::filesystem;

FileDialog::FileDialog(Purpose purpose, const fs::path& suggestion)
    : purpose_(std::move(purpose)), suggestion_(suggestion.filename()), name_(suggestion_) {
  enter(suggestion.parent_path());
}

void FileDialog::enter(const fs::path& folder) {
  std::error_code error, ignored;
  folder_ = fs::weakly_canonical(folder, error);
  entries_ = {{false, ".."}};
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.')) entries_.push_back({!entry->is_directory(ignored), name});
  }
  std::sort(entries_.begin() + 1, entries_.end());
  warning_ = error ? "This folder cannot be read: " + error.message() : "";
}

bool FileDialog::draw(std::span<const Keystroke> keys) {
  const auto was_pressed = [&](int key) { return std::ranges::count(keys, Keystroke{key}) > 0; };
  const Dialog dialog(purpose_.title.c_str(), 620);
  wrapped_text(folder_, kFaint);
  bool is_accepted = draw_entries() || was_pressed(kEnterKey);
  if (purpose_.draw_remark) purpose_.draw_remark();
  // A folder should not be named like a file, unless the user has typed that.
  if (purpose_.takes_folder && (name_ == suggestion_ || name_ == suggestion_.stem()))
    name_ = purpose_.takes_folder() ? suggestion_.stem() : suggestion_;
  ImGui::SetNextItemWidth(-px(196));
  if (wants_focus_) ImGui::SetKeyboardFocusHere();
  wants_focus_ = false;
  ImGui::InputTextWithHint("##name", "A name or a path", &name_, ImGuiInputTextFlags_AutoSelectAll);
  ImGui::SameLine();
  const bool is_cancelled = ImGui::Button("Cancel", {px(90), 0}) || was_pressed(kEscapeKey);
  ImGui::SameLine();
  const char* verb = warned_of_ == folder_ / name_ ? "Replace" : purpose_.verb.c_str();
  if (lit_button(verb, true, px(90))) is_accepted = true;
  if (!warning_.empty()) wrapped_text(warning_, kAmber);
  const bool is_done = is_cancelled || (is_accepted && accept());
  if (is_done) ImGui::CloseCurrentPopup();
  return !is_done;
}

bool FileDialog::draw_entries() {
  std::optional<FolderEntry> opened;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kBackdrop);
  ImGui::BeginChild("entries", {0, px(purpose_.draw_remark ? 170 : 300)}, false,
                    ImGuiWindowFlags_AlwaysUseWindowPadding);
  ImGuiListClipper rows;
  rows.Begin(static_cast<int>(entries_.size()));
  while (rows.Step()) {
    for (int i = rows.DisplayStart; i < rows.DisplayEnd; ++i) {
      const FolderEntry& entry = entries_[i];
      // The name is drawn separately, because Dear ImGui would cut a label at "##".
      if (ImGui::Selectable(fmt::format("##{}", i).c_str(), entry.name == name_,
                            ImGuiSelectableFlags_AllowDoubleClick)) {
        if (entry.is_file) name_ = entry.name;
        if (!entry.is_file || ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) opened = entry;
      }
      ImGui::SameLine(ImGui::GetStyle().WindowPadding.x);
      text(entry.is_file ? entry.name : entry.name + "/", entry.is_file ? kText : kBright);
    }
  }
  if (opened && !opened->is_file) {
    enter(folder_ / opened->name);
    ImGui::SetScrollY(0);
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();
  return opened && opened->is_file;
}

bool FileDialog::accept() {
  const fs::path path = folder_ / name_;
  std::error_code ignored;
  wants_focus_ = true;
  if (purpose_.takes_folder && purpose_.takes_folder()) {
    purpose_.on_chosen({path});
    return true;
  }
  if (fs::is_directory(path, ignored)) {
    enter(path);
    name_.clear();
    return false;
  }
  const bool replaces = purpose_.writes && fs::exists(path, ignored);
  if (replaces && warned_of_ != path) {
    warned_of_ = path;
    warning_ = name_ + " exists already.";
    return false;
  }
  purpose_.on_chosen({path, replaces});
  return true;
}

}  // namespace wavebrook::ui
