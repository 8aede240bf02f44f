#include "ui/monitor_view.h"

#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {

Status MonitorView::update() {
  WB_TRY(drawing_);
  state_ = monitor_.state();
  if (const std::optional<preview::Monitor::Shown> shown =
          WB_TRY(monitor_.take(look_.shades_areas()))) {
    painted_ = shown->painted;
    unshown_arrival_ = shown->arrival;
  }
  return {};
}

// It is smoothed, so that it can be read.
void MonitorView::note_shown() {
  if (!unshown_arrival_) return;
  const double ms = 1000 * rtp::Seconds(rtp::Clock::now() - *unshown_arrival_).count();
  delay_ms_ = std::lerp(delay_ms_.value_or(ms), ms, 0.1);
  unshown_arrival_.reset();
}

std::string MonitorView::title() const {
  if (!painted_) return fmt::format("{} - Wavebrook ({})", name_, state_.end ? "error" : "waiting");
  return fmt::format("{}, frame {} - Wavebrook{}", name_, painted_->frame->number,
                     state_.end ? " (ended)" : "");
}

void MonitorView::draw(const Events& events) {
  for (const Keystroke stroke : events.keys) follow_key(stroke);
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  if (is_fullscreen_) return draw_stage({{0, 0}, size});
  const float top = px(46);
  const float bottom = size.y - px(58);
  draw_top_bar({{0, 0}, {size.x, top - 1}});
  draw_stage({{0, top}, {size.x, bottom}});
  draw_readings({{0, bottom + 1}, size});
}

void MonitorView::follow_key(Keystroke stroke) {
  if (stroke == Keystroke{'q', true}) wants_to_quit_ = true;
  if (stroke == Keystroke{kFullscreenKey}) is_fullscreen_ = !is_fullscreen_;
  if (stroke == Keystroke{kEscapeKey}) is_fullscreen_ = false;
  if (stroke == Keystroke{'c'}) toggle(Shading::kConcealed);
  if (stroke == Keystroke{'y'}) toggle(Shading::kBytes);
  if (stroke == Keystroke{'q'}) toggle(Shading::kQuantiser);
  if (stroke == Keystroke{'f'}) canvas_.fit();
  if (stroke == Keystroke{'0'}) canvas_.set_zoom(1);
  if (stroke == Keystroke{'+'}) canvas_.zoom_by(2);
  if (stroke == Keystroke{'-'}) canvas_.zoom_by(0.5F);
}

void MonitorView::draw_top_bar(Rect place) {
  const Panel panel("top", place);
  const float actions = place.max.x - px(310);
  ImGui::PushClipRect(place.min, {actions - px(12), place.max.y}, true);
  ImGui::AlignTextToFramePadding();
  heading(name_.c_str());
  if (state_.clip) {
    ImGui::SameLine(0, px(12));
    text(describe(*state_.clip), kFaint);
  }
  ImGui::PopClipRect();
  const auto button = [&](const char* label, Shading shading, bool is_possible) {
    const Disabled disabled(!is_possible);
    if (lit_button(label, is_possible && look_.shading == shading, px(94))) toggle(shading);
  };
  const bool is_coded = state_.clip && state_.clip->is_coded;
  ImGui::SameLine(actions);
  button("Concealed", Shading::kConcealed, state_.counts.has_value());
  ImGui::SameLine(0, px(6));
  button("Bytes", Shading::kBytes, is_coded);
  ImGui::SameLine(0, px(6));
  button("Quantiser", Shading::kQuantiser, is_coded);
}

void MonitorView::draw_stage(Rect place) {
  const Panel panel("stage", place, rgb(0, 0));
  ImGui::PushClipRect(place.min, place.max, false);
  if (painted_ && drawing_.ok()) drawing_ = canvas_.draw(painted_, look_, {}, place);
  const std::string word = !status().ok()           ? status().message()
                           : state_.end             ? "The input has ended"
                           : !painted_              ? "Waiting for the first frame…"
                           : state_.frame_rate == 0 ? "No frames are arriving"
                                                    : "";
  if (!painted_) {
    ImGui::SetCursorPosY(place.size().y / 2 - px(10));
    centred(word, status().ok() ? kFaint : kRed);
  } else if (!word.empty()) {
    pill({place.centre().x, place.min.y + px(10)}, {0.5F, 0}, word);
  }
  ImGui::PopClipRect();
}

void MonitorView::draw_readings(Rect place) const {
  const Panel panel("readings", place);
  std::vector<Figure> figures = {{fmt::format("{:.1f}", state_.frame_rate), "Frames/s"}};
  if (state_.bit_rate) figures.push_back({fmt::format("{:.1f}", *state_.bit_rate / 1e6), "Mbit/s"});
  figures.push_back({delay_ms_ ? fmt::format("{:.0f} ms", *delay_ms_) : "-", "Arrival to screen"});
  if (const std::optional<rtp::ReceiveCounts>& counts = state_.counts) {
    const auto add = [&](int64_t count, const char* name, ImU32 colour) {
      figures.push_back({std::to_string(count), name, count > 0 ? colour : kText});
    };
    const double due =
        std::max(static_cast<double>(counts->packets + counts->repaired + counts->lost), 1.0);
    figures.push_back(
        {fmt::format("{} ({:.1f} %)", counts->lost, 100 * static_cast<double>(counts->lost) / due),
         "Packets lost", counts->lost > 0 ? kRed : kText});
    add(counts->late, "Late", kAmber);
    add(counts->repaired, "Repaired", kGreen);
    add(counts->slices_concealed, "Slices concealed", kRed);
  }
  const ImVec2 corner = ImGui::GetCursorPos();
  const float width = px(116);
  draw_figures(figures, width);
  if (state_.notices.empty()) return;
  ImGui::SetCursorPos({corner.x + width * static_cast<float>(figures.size()) + px(10), corner.y});
  ImGui::PushFont(small_font());
  wrapped_text(state_.notices.back(), kAmber);
  ImGui::PopFont();
}

}  // namespace wavebrook::ui
