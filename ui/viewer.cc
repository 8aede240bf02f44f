#include "ui/viewer.h"

#include "ui/panels/panels.h"
#include "ui/session/recent_files.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

// The name is drawn separately, because Dear ImGui would cut a label at "##".
bool file_entry(const std::string& path) {
  const float left = ImGui::GetCursorPosX(), width = px(340);
  ImGui::PushID(path.c_str());
  const bool is_chosen = ImGui::Selectable("##file", false, 0, {width, 0});
  name_control(file_name(path));
  hint(path);
  ImGui::SameLine(left);
  text(shortened(file_name(path), width), kBright);
  ImGui::PopID();
  return is_chosen;
}

}  // namespace

void Viewer::draw(const Events& events) {
  if (events.dropped_file) open(*events.dropped_file);
  const bool had_dialog = dialog_ || shows_keys_;
  for (const Keystroke stroke : events.keys) {
    if (dialog_ || shows_keys_ || ImGui::GetIO().WantTextInput) break;
    for (const Shortcut& shortcut : shortcuts()) {
      if (shortcut.stroke == stroke) shortcut.action();
    }
  }

  draw_panels(ImGui::GetIO().DisplaySize);

  // A dialog does not get the key that has opened it.
  std::span<const Keystroke> keys;
  if (had_dialog) keys = events.keys;
  if (dialog_ && !dialog_->draw(keys)) {
    dialog_.reset();
    session_.wants_export_estimate = false;
  }
  if (shows_keys_) draw_keys(keys);
}

std::string Viewer::title() const {
  std::string title = "Wavebrook";
  if (session_.painted)
    title = fmt::format("{}, frame {} - {}", file_name(session_.b.input),
                        session_.painted->frame->number, title);
  if (dialog_)
    return title + (session_.is_settled() ? " (choosing a file)" : " (choosing a file, working)");
  if (session_.is_exporting()) return title + " (exporting)";
  if (!session_.is_settled() || frame_to_save_) return title + " (working)";
  const bool has_error = session_.message && session_.message->is_error;
  return has_error || !session_.problem.empty() ? title + " (error)" : title;
}

// A line of the backdrop shows between the panels.
void Viewer::draw_panels(ImVec2 size) {
  if (is_fullscreen_) return draw_stage({{0, 0}, size});
  const float top = px(46);
  const float views = top + px(42);
  const float side = size.x - px(300);
  const float timeline = size.y - std::round(std::max(px(144), 0.2F * size.y));
  const float status = timeline - status_height(session_, side);
  draw_top_bar({{0, 0}, {size.x, top - 1}});
  draw_view_bar(session_.look, {{0, top}, {size.x, views - 1}});
  draw_stage({{0, views}, {side - 1, status}});
  draw_status(session_, {{0, status}, {side - 1, timeline - 1}});
  draw_timeline(session_, {{0, timeline}, {side - 1, size.y}});
  draw_sidebar(session_, {{side, views}, size});
}

void Viewer::draw_top_bar(Rect place) {
  const Panel panel("top", place);
  const float actions = place.max.x - px(474);
  if (ImGui::Button("Open…")) ask_to_open();
  ImGui::SameLine(0, px(2));
  draw_recent_list();
  ImGui::SameLine();
  draw_compare_list();
  ImGui::SameLine(0, px(14));
  draw_clip_title(session_.clip ? file_name(session_.b.input) : "Wavebrook", session_.clip,
                  {place.min, {actions - px(12), place.max.y}});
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

void Viewer::draw_recent_list() {
  ImGui::SetNextItemWidth(ImGui::GetFrameHeight());
  if (!begin_list("##recent", "")) return hint("Recent files");
  const std::vector<std::string> paths = recent_files();
  if (paths.empty()) text("No recent files", kFaint);
  for (const std::string& path : paths) {
    const Group group("recent");
    if (file_entry(path)) open(path);
  }
  ImGui::EndCombo();
}

void Viewer::draw_compare_list() {
  const Disabled disabled(!session_.clip || session_.is_exporting());
  ImGui::SetNextItemWidth(px(102));
  if (!begin_list("##compare", "Compare")) return;
  if (!session_.is_inspecting() && ImGui::Selectable("Pin these settings as A"))
    session_.pin_as_a();
  if (ImGui::Selectable("Open a video as A…")) ask_for_a();
  if (session_.a && ImGui::Selectable("Let go of A")) session_.a.reset();
  if (ImGui::Selectable("Attach the original…")) ask_for_original();
  if (session_.original && ImGui::Selectable("Let go of the original")) session_.original.reset();
  ImGui::EndCombo();
}

void Viewer::draw_stage(Rect place) {
  const Panel panel("stage", place, rgb(0, 0));
  ImGui::PushClipRect(place.min, place.max, false);
  if (!session_.painted) {
    draw_welcome(place);
  } else if (session_.look.view == View::kCurve && !session_.is_exporting()) {
    draw_curves(session_, place);
  } else {
    canvas_.set_picking(session_.b.settings.list.dragged_crop.has_value());
    const Status status = canvas_.draw(session_.painted, session_.look, session_.names(), place);
    if (!status.ok()) session_.message = {status.message(), true};
    if (const std::optional<Rect> area = canvas_.take_picked())
      session_.finish_crop(area->min.x, area->min.y, area->max.x, area->max.y);
  }
  if (is_fullscreen_ && session_.painted && !session_.problem.empty())
    pill({place.centre().x, px(44)}, {0.5F, 0}, session_.problem);
  ImGui::PopClipRect();
}

void Viewer::draw_welcome(Rect place) {
  ImGui::SetCursorPosY(place.size().y / 2 - px(session_.engine.is_busy ? 10 : 150));
  if (session_.engine.is_busy)
    return centred_text("Opening " + file_name(session_.b.input) + "…", kFaint);
  if (session_.clip) return;
  ImGui::PushFont(heading_font());
  centred_text("Drop a video here", kText);
  ImGui::PopFont();
  centred_text("Any video is coded as you watch. VC-2 and Dirac files show how they were coded.",
               kFaint);
  ImGui::SetCursorPos({place.size().x / 2 - px(70), ImGui::GetCursorPosY() + px(10)});
  if (lit_button("Open a video…", true, px(140))) ask_to_open();
  ImGui::Dummy({0, px(8)});
  if (!session_.problem.empty()) centred_text(session_.problem, kRed);
  for (const std::string& path : recent_files()) {
    ImGui::SetCursorPosX(place.size().x / 2 - px(170));
    if (file_entry(path)) open(path);
  }
}

}  // namespace wavebrook::ui
