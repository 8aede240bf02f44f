#include "ui/viewer.h"

#include <imgui_internal.h>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

template <class Choice>
std::function<void()> toggling(Choice& chosen, Choice choice) {
  return [&chosen, choice] { chosen = chosen == choice ? Choice() : choice; };
}

}  // namespace

void Viewer::draw(const Events& events) {
  if (events.dropped_file) session_.open(*events.dropped_file);
  const bool had_dialog = dialog_ || shows_keys_;
  for (const Keystroke stroke : events.keys) {
    if (dialog_ || shows_keys_ || ImGui::GetIO().WantTextInput) break;
    for (const Shortcut& shortcut : shortcuts()) {
      if (shortcut.stroke == stroke) shortcut.action();
    }
  }

  // A line of the backdrop shows between the panels.
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const float top = px(46);
  const float views = top + px(42);
  const float bottom = size.y - px(156);
  const float side = size.x - px(300);
  draw_top_bar({{0, 0}, {size.x, top - 1}});
  draw_view_bar(session_.look, {{0, top}, {side - 1, views}});
  draw_stage({{0, views}, {side - 1, bottom}});
  draw_timeline(session_, {{0, bottom}, {side - 1, size.y}});
  draw_sidebar(session_, {{side, top}, size});

  const std::span<const Keystroke> keys =
      had_dialog ? std::span(events.keys) : std::span<const Keystroke>();
  if (dialog_ && !dialog_->draw(keys)) dialog_.reset();
  if (shows_keys_) draw_keys(keys);
}

std::string Viewer::title() const {
  std::string title = "Wavebrook";
  if (session_.painted)
    title = fmt::format("{}, frame {} - {}", file_name(session_.input),
                        session_.painted->frame->number, title);
  if (dialog_) return title + " (choosing a file)";
  if (session_.is_exporting()) return title + " (exporting)";
  if (!session_.is_settled()) return title + " (working)";
  return !session_.problem.empty() || (session_.message && session_.message->is_error)
             ? title + " (error)"
             : title;
}

std::vector<Viewer::Shortcut> Viewer::shortcuts() {
  Look& look = session_.look;
  const auto stepping = [this](int64_t frames) {
    return [this, frames] { session_.go_to(session_.frame + frames); };
  };
  const auto nudging = [this](int steps) {
    return [this, steps] {
      if (!session_.is_exporting()) nudge_rate(session_.settings.coding, steps);
    };
  };
  const auto escape = [this] {
    if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return ImGui::ClosePopupToLevel(0, true);
    if (session_.task) session_.task->cancel();
    session_.message.reset();
  };
  std::vector<Shortcut> all = {
      {"Space", "Play or pause", {' '}, [this] { session_.toggle_playing(); }},
      {"←  →", "One frame back or on", {kLeftKey}, stepping(-1)},
      {nullptr, nullptr, {kRightKey}, stepping(1)},
      {"Shift+←  →", "Ten frames", {kLeftKey, false, true}, stepping(-10)},
      {nullptr, nullptr, {kRightKey, false, true}, stepping(10)},
      {"Home  End", "First or last frame", {kHomeKey}, [this] { session_.go_to(0); }},
      {nullptr, nullptr, {kEndKey}, [this] { session_.go_to(session_.known_frames() - 1); }},
      {"L", "Loop", {'l'}, toggling(session_.loops, true)},
      {"[  ]", "Fewer or more bits", {'['}, nudging(-1)},
      {nullptr, nullptr, {']'}, nudging(1)},
      {"+  -  Wheel", "Zoom; drag to pan", {'+'}, [this] { canvas_.zoom_by(2); }},
      {nullptr, nullptr, {'-'}, [this] { canvas_.zoom_by(0.5F); }},
      {"F", "Fit the window", {'f'}, [this] { canvas_.fit(); }},
      {"0", "Actual size", {'0'}, [this] { canvas_.set_zoom(1); }},
      {"Esc", "Cancel, or dismiss", {kEscapeKey}, escape},
      {"?  F1", "This list", {'?'}, [this] { shows_keys_ = true; }},
      {"1 to 5", "Choose the view", {'1'}, [&look] { look.view = View::kSource; }},
      {"W  S", "Wipe, or side by side", {'w'}, toggling(look.comparison, Comparison::kWipe)},
      {nullptr, nullptr, {'s'}, toggling(look.comparison, Comparison::kSideBySide)},
      {"M", "Motion vectors", {'m'}, toggling(look.shows_motion, true)},
      {"B", "Block splits and modes", {'b'}, toggling(look.shading, Shading::kBlocks)},
      {"Y  Q", "Slice bytes, or quantisers", {'y'}, toggling(look.shading, Shading::kBytes)},
      {nullptr, nullptr, {'q'}, toggling(look.shading, Shading::kQuantiser)},
      {"Ctrl+O", "Open", {'o', true}, [this] { ask_to_open(); }},
      {"Ctrl+E", "Export", {'e', true}, [this] { ask_to_export(); }},
      {"Ctrl+C", "Copy the command", {'c', true}, [this] { copy_command(); }},
      {"Ctrl+S", "Save the frame", {'s', true}, [this] { save_frame(); }},
      {"Ctrl+P", "Save the plots", {'p', true}, [this] { save_plots(); }},
      {"Ctrl+Q", "Quit", {'q', true}, [this] { wants_to_quit_ = true; }}};
  for (int i = 1; i < std::ssize(kViewNames); ++i)
    all.push_back({nullptr, nullptr, {'1' + i}, [&look, i] { look.view = static_cast<View>(i); }});
  return all;
}

void Viewer::draw_top_bar(Rect place) {
  const Panel panel("top", place);
  const float actions = place.max.x - px(474);
  if (ImGui::Button("Open…")) ask_to_open();
  ImGui::SameLine(0, px(14));
  ImGui::PushClipRect(place.min, {actions - px(12), place.max.y}, true);
  heading(session_.clip ? file_name(session_.input).c_str() : "Wavebrook");
  if (session_.clip) {
    ImGui::SameLine(0, px(12));
    text(describe(*session_.clip), kFaint);
  }
  ImGui::PopClipRect();
  ImGui::SameLine(actions);
  if (ImGui::Button("Keys", {px(52), 0})) shows_keys_ = true;
  const Disabled without_picture(!session_.painted);
  const auto action = [](const char* label, float width, bool is_lit = false) {
    ImGui::SameLine(0, px(6));
    return lit_button(label, is_lit, px(width));
  };
  if (action("Save frame", 92)) save_frame();
  if (action("Save plots", 88)) save_plots();
  if (action("Copy command", 122)) copy_command();
  const Disabled while_working(session_.task != nullptr);
  if (action("Export…", 82, true)) ask_to_export();
}

void Viewer::draw_stage(Rect place) {
  {
    const Panel panel("stage", place, rgb(0, 0));
    ImGui::PushClipRect(place.min, place.max, false);
    session_.painted ? canvas_.draw(session_.painted, session_.look, place) : draw_welcome(place);
    ImGui::PopClipRect();
  }
  draw_status(session_, place);
}

void Viewer::draw_welcome(Rect place) {
  ImGui::SetCursorPosY(place.size().y / 2 - px(56));
  if (session_.is_busy()) return centred("Opening " + file_name(session_.input) + "…", kFaint);
  if (session_.clip) return;
  ImGui::PushFont(heading_font());
  centred("Drop a video here", kText);
  ImGui::PopFont();
  centred("Any video is coded as you watch. VC-2 and Dirac files show how they were coded.",
          kFaint);
  ImGui::SetCursorPos({place.size().x / 2 - px(70), ImGui::GetCursorPosY() + px(10)});
  if (lit_button("Open a video…", true, px(140))) ask_to_open();
  ImGui::Dummy({0, px(8)});
  centred(session_.problem, kRed);
}

void Viewer::draw_keys(std::span<const Keystroke> keys) {
  const Dialog dialog("Keys", 640);
  std::vector<Shortcut> listed = shortcuts();
  std::erase_if(listed, [](const Shortcut& shortcut) { return shortcut.keys == nullptr; });
  const size_t rows = divide_up(listed.size(), 2);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = row; i < listed.size(); i += rows) {
      const float left = px(i < rows ? 14 : 340);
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

void Viewer::ask_to_open() {
  std::error_code ignored;
  const std::filesystem::path folder = session_.input.empty()
                                           ? std::filesystem::current_path(ignored)
                                           : std::filesystem::path(session_.input).parent_path();
  const auto open = [this](const media::Destination& file) {
    session_.open(file.path);
    canvas_.fit();
  };
  dialog_.emplace(FileDialog::Purpose{"Open a video", "Open", false, open}, folder / "");
}

void Viewer::ask_to_export() {
  if (!session_.painted || session_.task) return;
  dialog_.emplace(FileDialog::Purpose{"Export as .mkv, .mov, .ts, .vc2 or .drc", "Export", true,
                                      std::bind_front(&Session::start_export, &session_)},
                  session_.output);
}

void Viewer::ask_to_save(const char* title, const std::string& ending,
                         void (Session::*save)(const media::Destination&)) {
  if (!session_.painted) return;
  dialog_.emplace(FileDialog::Purpose{title, "Save", true, std::bind_front(save, &session_)},
                  std::filesystem::path(session_.input).replace_extension().string() + ending);
}

void Viewer::copy_command() {
  if (!session_.painted) return;
  const std::string line = session_.command_line();
  ImGui::SetClipboardText(line.c_str());
  session_.message = {"Copied: " + line};
}

}  // namespace wavebrook::ui
