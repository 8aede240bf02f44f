// One table gives the viewer's keys their actions, and makes the list that ? shows.
#include <imgui_internal.h>

#include "ui/toolkit/widgets.h"
#include "ui/viewer.h"

namespace wavebrook::ui {

std::vector<Viewer::Shortcut> Viewer::shortcuts() {
  using enum Comparison;
  Look& look = session_.look;
  const auto toggling = [](auto& chosen, auto choice) {
    return [&chosen, choice] { toggle(chosen, choice); };
  };
  const auto stepping = [this](int64_t frames) {
    return [this, frames] { session_.go_to(session_.frame + frames); };
  };
  const auto nudging = [this](int steps) {
    return [this, steps] {
      if (!session_.is_exporting() && !session_.is_inspecting())
        session_.b.settings.coding.nudge_rate(steps);
    };
  };
  const auto next_plane = [&look] {
    look.plane = look.plane.value_or(-1) + 1;
    if (look.plane == kComponents) look.plane.reset();
  };
  std::vector<Shortcut> all = {
      {{' '}, [this] { session_.toggle_playing(); }, "Space", "Play or pause"},
      {{kLeftKey}, stepping(-1), "←  →", "One frame back or on"},
      {{kRightKey}, stepping(1)},
      {{kLeftKey, false, true}, stepping(-10), "Shift+←  →", "Ten frames"},
      {{kRightKey, false, true}, stepping(10)},
      {{kHomeKey}, [this] { session_.go_to(0); }, "Home  End", "First or last frame"},
      {{kEndKey}, [this] { session_.go_to(session_.known_frames() - 1); }},
      {{'l'}, toggling(session_.loops, true), "L", "Loop"},
      {{'i'}, [this] { session_.toggle_in_mark(); }, "I  O", "Mark the export's start, or end"},
      {{'o'}, [this] { session_.toggle_out_mark(); }},
      {{'['}, nudging(-1), "[  ]", "Fewer or more bits"},
      {{']'}, nudging(1)},
      {{'+'}, [this] { canvas_.zoom_by(2); }, "+  -  Wheel", "Zoom; drag to pan"},
      {{'-'}, [this] { canvas_.zoom_by(0.5F); }},
      {{'f'}, [this] { canvas_.fit(); }, "F", "Fit the window"},
      {{'0'}, [this] { canvas_.set_zoom(1); }, "0", "Actual size"},
      {{kFullscreenKey}, toggling(is_fullscreen_, true), "F11", "Fullscreen"},
      {{kEscapeKey}, [this] { escape(); }, "Esc", "Cancel, or dismiss"},
      {{'?'}, [this] { shows_keys_ = true; }, "?  F1", "This list"},
      {{'1'}, [&look] { look.view = View::kSource; }, "1 to 8", "Choose the view"},
      {{'w'}, toggling(look.comparison, kWipe), "W  S  K", "Wipe, side by side, or flicker"},
      {{'s'}, toggling(look.comparison, kSideBySide)},
      {{'k'}, toggling(look.comparison, kFlicker)},
      {{'p'}, next_plane, "P", "The next plane alone"},
      {{'m'}, toggling(look.shows_motion, true), "M", "Motion vectors"},
      {{'b'}, toggling(look.shading, Shading::kBlocks), "B", "Block splits and modes"},
      {{'y'}, toggling(look.shading, Shading::kBytes), "Y  Q", "Bytes, or quantisers, by area"},
      {{'q'}, toggling(look.shading, Shading::kQuantiser)},
      {{'a'}, [this] { session_.pin_as_a(); }, "A", "Pin these settings as A"},
      {{'o', true}, [this] { ask_to_open(); }, "Ctrl+O", "Open"},
      {{'a', true}, [this] { ask_for_a(); }, "Ctrl+A", "Open a video as A"},
      {{'r', true}, [this] { ask_for_original(); }, "Ctrl+R", "Attach the original"},
      {{'e', true}, [this] { ask_to_export(); }, "Ctrl+E", "Export"},
      {{'c', true}, [this] { copy_command(); }, "Ctrl+C", "Copy the command"},
      {{'s', true}, [this] { save_frame(); }, "Ctrl+S", "Save the frame"},
      {{'p', true}, [this] { save_plots(); }, "Ctrl+P", "Save the plots"},
      {{'q', true}, [this] { wants_to_quit_ = true; }, "Ctrl+Q", "Quit"}};
  for (int i = 1; i < std::ssize(kViewNames); ++i)
    all.push_back({{'1' + i}, [&look, i] { look.view = static_cast<View>(i); }});
  return all;
}

void Viewer::escape() {
  if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return ImGui::ClosePopupToLevel(0, true);
  if (is_fullscreen_) {
    is_fullscreen_ = false;
    return;
  }
  if (session_.task) session_.task->cancel();
  session_.message.reset();
}

void Viewer::draw_keys(std::span<const Keystroke> keys) {
  const Dialog dialog("Keys", 680);
  std::vector<Shortcut> listed = shortcuts();
  std::erase_if(listed, [](const Shortcut& shortcut) { return shortcut.keys == nullptr; });
  const size_t rows = divide_up(listed.size(), 2);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = row; i < listed.size(); i += rows) {
      const float left = px(i < rows ? 14 : 370);
      if (i >= rows) ImGui::SameLine(left);
      text(listed[i].keys, kBright);
      ImGui::SameLine(left + px(i < rows ? 110 : 80));
      text(listed[i].meaning);
    }
  }
  ImGui::SetCursorPosX(ImGui::GetContentRegionMax().x - px(90));
  if (!lit_button("Close", true, px(90)) && keys.empty()) return;
  shows_keys_ = false;
  ImGui::CloseCurrentPopup();
}

}  // namespace wavebrook::ui
