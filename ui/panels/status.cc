#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_bar(double share) {
  ImGui::ProgressBar(static_cast<float>(share), {-FLT_MIN, px(5)}, "");
}

void draw_task(Session& session) {
  std::string line = session.task_name + "…";
  const Progress progress = session.task_progress.value_or(Progress{});
  const double share = std::min(progress.share.value_or(0), 1.0);
  if (share > 0)
    line = fmt::format("{}: {} frames, {:.0f} s left", session.task_name, progress.frames,
                       progress.seconds * (1 - share) / share);
  ImGui::AlignTextToFramePadding();
  text(line);
  ImGui::SameLine(ImGui::GetContentRegionMax().x - px(70));
  const Disabled disabled(session.task->is_cancelled());
  if (ImGui::Button("Cancel", {px(70), 0})) session.task->cancel();
  if (session.is_exporting()) draw_bar(share);
}

}  // namespace

void draw_status(Session& session, Rect place) {
  const bool has_problem = !session.problem.empty() && session.clip;
  if (!session.task && !session.message && !session.gop_progress && !has_problem) return;
  ImGui::SetNextWindowPos({place.max.x - px(10), place.min.y + px(10)}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({px(360), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
  ImGui::Begin("status", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleVar(2);
  if (has_problem) wrapped_text(session.problem, kRed);
  if (session.task) draw_task(session);
  if (session.gop_progress) {
    text("Coding this GOP…");
    draw_bar(*session.gop_progress);
  }
  if (session.message) {
    wrapped_text(session.message->text, session.message->is_error ? kRed : kText);
    if (ImGui::Button("Dismiss")) session.message.reset();
  }
  ImGui::End();
}

}  // namespace wavebrook::ui
