// Progress, messages and notes go in a line below the picture, so that they never cover it.
#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

constexpr float kButtonsWidth = 200;

struct StatusLine {
  std::string text;
  ImU32 colour = kText;
  std::optional<double> share;
};

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::max(seconds, 1.0));
  if (seconds < 5400) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} hours", seconds / 3600);
}

StatusLine task_line(const Session& session) {
  const Progress progress = session.task_progress.value_or(Progress{});
  const double share = std::min(progress.share.value_or(0), 1.0);
  if (share == 0) return {session.task_name + "…"};
  return {fmt::format("{}{}{}: {} frames, {} left", session.task_name,
                      progress.detail.empty() ? "" : " ", progress.detail, progress.frames,
                      duration_text(progress.seconds * (1 - share) / share)),
          kText, share};
}

// The status line says only the most pressing thing.
StatusLine status_line(const Session& session, float width) {
  if (!session.problem.empty() && session.clip) return {session.problem, kRed};
  if (session.task) return task_line(session);
  if (session.message) return {session.message->text, session.message->is_error ? kRed : kText};
  const preview::Painted* painted = session.painted.get();
  if (session.engine.progress) {
    std::string line = "Coding this GOP…";
    if (painted != nullptr && painted->frame->number != session.frame)
      line = fmt::format("Coding this GOP. Frame {} is shown until frame {} is ready",
                         painted->frame->number, session.frame);
    return {line, kText, session.engine.progress};
  }
  if (painted != nullptr && !painted->remark.empty()) return {painted->remark, kAmber};
  const bool compares =
      session.look.comparison != Comparison::kOff || session.look.view == View::kDifference;
  if (compares && session.is_inspecting() && !session.a && !session.original)
    return {
        "This file is compared with itself. Attach its original, or open another as A, from the "
        "Compare list",
        kAmber};
  return {session.notices.empty() ? "" : shortened(session.notices[0], width), kAmber};
}

void draw_notes(const std::vector<std::string>& notices) {
  if (ImGui::Button(fmt::format("Notes: {}###notes", notices.size()).c_str(), {px(84), 0}))
    ImGui::OpenPopup("notes");
  ImGui::SetNextWindowPos({ImGui::GetItemRectMax().x, ImGui::GetWindowPos().y}, ImGuiCond_Always,
                          {1, 1});
  ImGui::SetNextWindowSizeConstraints({px(560), 0}, {px(560), ImGui::GetWindowPos().y});
  if (!ImGui::BeginPopup("notes")) return;
  for (const std::string& line : notices) wrapped_text(line, kAmber);
  ImGui::EndPopup();
}

}  // namespace

float status_height(const Session& session, float width) {
  const float room = width - px(kButtonsWidth + 14);
  const float lines =
      ImGui::CalcTextSize(status_line(session, room).text.c_str(), nullptr, false, room).y;
  return std::min(std::max(lines, ImGui::GetFontSize()) + px(16), px(140));
}

void draw_status(Session& session, Rect place) {
  const Panel panel("status", place);
  const float buttons = place.size().x - px(kButtonsWidth);
  const StatusLine line = status_line(session, buttons - px(14));
  const float done =
      std::lerp(place.min.x, place.max.x, static_cast<float>(line.share.value_or(0)));
  if (line.share) fill_rect({place.min.x, place.max.y - px(3)}, {done, place.max.y}, kAccent);
  ImGui::SetCursorPosY(px(8));
  ImGui::PushTextWrapPos(buttons);
  text(line.text, line.colour);
  ImGui::PopTextWrapPos();
  ImGui::SetCursorPos({buttons + px(102), px(3)});
  if (!session.notices.empty()) draw_notes(session.notices);
  ImGui::SetCursorPos({buttons + px(12), px(3)});
  const Disabled disabled(session.task && session.task->is_cancelled());
  if (session.task && ImGui::Button("Cancel", {px(84), 0})) session.task->cancel();
  if (!session.task && session.message && ImGui::Button("Dismiss", {px(84), 0}))
    session.message.reset();
  ImGui::Dummy({0, 0});
}

void draw_export_estimate(const Session& session) {
  wrapped_text(session.b.settings.description());
  const auto& [sweep, seconds, outcome] = session.export_estimate;
  if (sweep.estimates.empty() || sweep.estimates[0].frames == 0) {
    if (outcome && !outcome->ok()) return wrapped_text(outcome->message(), kRed);
    return wrapped_text("Estimating the size and the time…", kFaint);
  }
  const preview::Estimate& estimate = sweep.estimates[0];
  std::string time = outcome ? "" : "; still estimating…";
  if (seconds) time = ", in about " + duration_text(*seconds);
  text(fmt::format("{} frames: about {} of video, {:.1f} Mbit/s{}", sweep.frames,
                   size_text(estimate.bytes), estimate.bitrate / 1e6, time),
       kBright);
}

}  // namespace wavebrook::ui
