#include "ui/monitor_view.h"

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {

namespace {

constexpr float kScaleWidth = 36;  // The meters' scale takes this many pixels.

}  // namespace

Status MonitorView::update() {
  WB_TRY(canvas_status_);
  state_ = monitor_.state();
  const auto shown = WB_TRY(monitor_.take(look_.shades_areas()));
  if (!shown) return {};
  painted_ = shown->painted;
  unshown_arrival_ = shown->arrival;
  return {};
}

// The delay is smoothed, so that it can be read.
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
  const float right = size.x - std::min(meters_width(), size.x / 3);
  draw_stage({{0, top}, {right, bottom}});
  if (right < size.x) draw_meters({{right + 1, top}, {size.x, bottom}});
  draw_readings({{0, bottom + 1}, size});
}

void MonitorView::follow_key(Keystroke stroke) {
  if (stroke == Keystroke{'q', true}) wants_to_quit_ = true;
  if (stroke == Keystroke{kFullscreenKey}) is_fullscreen_ = !is_fullscreen_;
  if (stroke == Keystroke{kEscapeKey}) is_fullscreen_ = false;
  if (stroke == Keystroke{'c'}) toggle(look_.shading, Shading::kConcealed);
  if (stroke == Keystroke{'y'}) toggle(look_.shading, Shading::kBytes);
  if (stroke == Keystroke{'q'}) toggle(look_.shading, Shading::kQuantiser);
  if (stroke == Keystroke{'f'}) canvas_.fit();
  if (stroke == Keystroke{'0'}) canvas_.set_zoom(1);
  if (stroke == Keystroke{'+'}) canvas_.zoom_by(2);
  if (stroke == Keystroke{'-'}) canvas_.zoom_by(0.5F);
}

void MonitorView::draw_top_bar(Rect place) {
  const Panel panel("top", place);
  const float actions = place.max.x - px(310);
  draw_clip_title(name_, state_.clip, {place.min, {actions - px(12), place.max.y}});
  const auto button = [&](const char* label, Shading shading, bool is_possible) {
    const Disabled disabled(!is_possible);
    if (lit_button(label, is_possible && look_.shading == shading, px(94)))
      toggle(look_.shading, shading);
  };
  const bool is_coded = state_.clip && state_.clip->is_coded;
  ImGui::SameLine(actions);
  button("Concealed", Shading::kConcealed, state_.counts.has_value());
  ImGui::SameLine(0, px(6));
  button("Bytes", Shading::kBytes, is_coded);
  ImGui::SameLine(0, px(6));
  button("Quantiser", Shading::kQuantiser, is_coded);
}

std::string MonitorView::stage_message() const {
  if (!status().ok()) return status().message();
  if (state_.end) return "The input has ended";
  if (state_.counts && !state_.counts->why_unheard().empty())
    return fmt::format("Waiting: {}", state_.counts->why_unheard());
  if (!painted_) return "Waiting for the first frame…";
  return state_.frame_rate == 0 ? "No frames are arriving" : "";
}

void MonitorView::draw_stage(Rect place) {
  const Panel panel("stage", place, rgb(0, 0));
  ImGui::PushClipRect(place.min, place.max, false);
  if (painted_ && canvas_status_.ok()) canvas_status_ = canvas_.draw(painted_, look_, {}, place);
  const std::string message = stage_message();
  if (!painted_) {
    ImGui::SetCursorPosY(place.size().y / 2 - px(10));
    centred_text(message, status().ok() ? kFaint : kRed);
  } else if (!message.empty()) {
    pill({place.centre().x, place.min.y + px(10)}, {0.5F, 0}, message);
  }
  ImGui::PopClipRect();
}

float MonitorView::meters_width() const {
  if (state_.sound_levels.empty()) return 0;
  size_t places = 0;
  for (const std::vector<double>& track : state_.sound_levels) places += track.size() + 1;
  return px(kScaleWidth) + px(10) * static_cast<float>(places);
}

// Each channel has a bar, and each track a gap after its bars. The colours change at the EBU's
// alignment level and at its highest permitted level.
void MonitorView::draw_meters(Rect place) const {
  constexpr double kFloor = rtp::SoundMeter::kFloor;
  const std::pair<double, ImU32> zones[] = {{0, kRed}, {-9, kAmber}, {-18, kGreen}};
  const Panel panel("meters", place);
  const float top = place.min.y + px(14), bottom = place.max.y - px(24);
  const auto height_of = [&](double level) {
    return std::lerp(top, bottom, static_cast<float>(level / kFloor));
  };
  for (const int level : {0, -9, -18, -30, -45, -60})
    caption({place.min.x + px(kScaleWidth - 6), height_of(level)}, {1, 0.5F},
            std::to_string(level));
  const float step =
      px(10) * (place.size().x - px(kScaleWidth)) / (meters_width() - px(kScaleWidth));
  float left = place.min.x + px(kScaleWidth);
  for (size_t track = 0; track < state_.sound_levels.size(); ++track) {
    const std::vector<double>& levels = state_.sound_levels[track];
    caption({left + step * static_cast<float>(levels.size()) / 2, bottom + px(4)}, {0.5F, 0},
            std::to_string(track + 1));
    for (const double level : levels) {
      const float right = left + 0.8F * step;
      fill_rect({left, top}, {right, bottom}, rgb(0));
      for (const auto& [limit, colour] : zones)
        fill_rect({left, height_of(std::min(level, limit))}, {right, bottom}, colour);
      left += step;
    }
    left += step;
  }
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
    const int64_t due = std::max<int64_t>(counts->packets + counts->repaired + counts->lost, 1);
    add(counts->lost, "Packets lost", kRed);
    figures.back().value += fmt::format(" ({:.1f} %)", 100.0 * counts->lost / due);
    add(counts->late, "Late", kAmber);
    add(counts->repaired, "Repaired", kGreen);
    add(counts->slices_concealed, "Slices concealed", kRed);
    const int64_t refused = counts->rejected + counts->replayed + counts->from_public;
    if (refused > 0) add(refused, "Refused", kAmber);
  }
  const ImVec2 corner = ImGui::GetCursorPos();
  const float width = px(116);
  draw_figures(figures, width);
  if (state_.notices.empty()) return;
  ImGui::SetCursorPos({corner.x + width * figures.size() + px(10), corner.y});
  ImGui::PushFont(small_font());
  wrapped_text(state_.notices.back(), kAmber);
  ImGui::PopFont();
}

}  // namespace wavebrook::ui
