// The viewer's keys, and the list of them.
#include <imgui_internal.h>

#include "ui/toolkit/widgets.h"
#include "ui/viewer.h"

namespace wavebrook::ui {
namespace {

template <class Choice>
std::function<void()> toggling(Choice& chosen, Choice choice) {
  return [&chosen, choice] { chosen = chosen == choice ? Choice() : choice; };
}

}  // namespace

std::vector<Viewer::Shortcut> Viewer::moving_shortcuts() {
  const auto stepping = [this](int64_t frames) {
    return [this, frames] { session_.go_to(session_.frame + frames); };
  };
  const auto nudging = [this](int steps) {
    return [this, steps] {
      if (!session_.is_exporting() && !session_.is_inspecting())
        session_.b.settings.coding.nudge_rate(steps);
    };
  };
  return {{"Space", "Play or pause", {' '}, [this] { session_.toggle_playing(); }},
          {"←  →", "One frame back or on", {kLeftKey}, stepping(-1)},
          {nullptr, nullptr, {kRightKey}, stepping(1)},
          {"Shift+←  →", "Ten frames", {kLeftKey, false, true}, stepping(-10)},
          {nullptr, nullptr, {kRightKey, false, true}, stepping(10)},
          {"Home  End", "First or last frame", {kHomeKey}, [this] { session_.go_to(0); }},
          {nullptr, nullptr, {kEndKey}, [this] { session_.go_to(session_.known_frames() - 1); }},
          {"L", "Loop", {'l'}, toggling(session_.loops, true)},
          {"I  O", "Mark the export's start, or end", {'i'}, [this] { session_.toggle_in_mark(); }},
          {nullptr, nullptr, {'o'}, [this] { session_.toggle_out_mark(); }},
          {"[  ]", "Fewer or more bits", {'['}, nudging(-1)},
          {nullptr, nullptr, {']'}, nudging(1)},
          {"+  -  Wheel", "Zoom; drag to pan", {'+'}, [this] { canvas_.zoom_by(2); }},
          {nullptr, nullptr, {'-'}, [this] { canvas_.zoom_by(0.5F); }},
          {"F", "Fit the window", {'f'}, [this] { canvas_.fit(); }},
          {"0", "Actual size", {'0'}, [this] { canvas_.set_zoom(1); }},
          {"F11", "Fullscreen", {kFullscreenKey}, toggling(is_fullscreen_, true)},
          {"Esc", "Cancel, or dismiss", {kEscapeKey}, [this] { escape(); }},
          {"?  F1", "This list", {'?'}, [this] { shows_keys_ = true; }}};
}

std::vector<Viewer::Shortcut> Viewer::showing_shortcuts() {
  Look& look = session_.look;
  const auto next_plane = [&look] {
    look.plane = look.plane.value_or(-1) + 1;
    if (look.plane == kComponents) look.plane.reset();
  };
  std::vector<Shortcut> all = {
      {"1 to 8", "Choose the view", {'1'}, [&look] { look.view = View::kSource; }},
      {"W  S  K",
       "Wipe, side by side, or flicker",
       {'w'},
       toggling(look.comparison, Comparison::kWipe)},
      {nullptr, nullptr, {'s'}, toggling(look.comparison, Comparison::kSideBySide)},
      {nullptr, nullptr, {'k'}, toggling(look.comparison, Comparison::kFlicker)},
      {"P", "The next plane alone", {'p'}, next_plane},
      {"M", "Motion vectors", {'m'}, toggling(look.shows_motion, true)},
      {"B", "Block splits and modes", {'b'}, toggling(look.shading, Shading::kBlocks)},
      {"Y  Q", "Bytes, or quantisers, by area", {'y'}, toggling(look.shading, Shading::kBytes)},
      {nullptr, nullptr, {'q'}, toggling(look.shading, Shading::kQuantiser)},
      {"A", "Pin these settings as A", {'a'}, [this] { session_.pin_as_a(); }}};
  for (int i = 1; i < std::ssize(kViewNames); ++i)
    all.push_back({nullptr, nullptr, {'1' + i}, [&look, i] { look.view = static_cast<View>(i); }});
  return all;
}

std::vector<Viewer::Shortcut> Viewer::shortcuts() {
  const std::vector<Shortcut> of_files = {
      {"Ctrl+O", "Open", {'o', true}, [this] { ask_to_open(); }},
      {"Ctrl+A", "Open a video as A", {'a', true}, [this] { ask_for_a(); }},
      {"Ctrl+R", "Attach the original", {'r', true}, [this] { ask_for_original(); }},
      {"Ctrl+E", "Export", {'e', true}, [this] { ask_to_export(); }},
      {"Ctrl+C", "Copy the command", {'c', true}, [this] { copy_command(); }},
      {"Ctrl+S", "Save the frame", {'s', true}, [this] { save_frame(); }},
      {"Ctrl+P", "Save the plots", {'p', true}, [this] { save_plots(); }},
      {"Ctrl+Q", "Quit", {'q', true}, [this] { wants_to_quit_ = true; }}};
  std::vector<Shortcut> all = moving_shortcuts();
  for (const std::vector<Shortcut>& more : {showing_shortcuts(), of_files})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

void Viewer::escape() {
  if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return ImGui::ClosePopupToLevel(0, true);
  if (std::exchange(is_fullscreen_, false)) return;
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
