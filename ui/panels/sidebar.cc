// The settings, and below them what they do to the frame on show.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void start_section(const char* title, const std::string& remark) {
  if (ImGui::GetCursorPosY() > ImGui::GetStyle().WindowPadding.y) ImGui::Separator();
  heading(title);
  caption({ImGui::GetWindowPos().x + ImGui::GetContentRegionMax().x,
           (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2},
          {1, 0.5F}, remark);
}

void draw_frame_figures(const Session& session, const preview::Frame& frame) {
  const auto point = session.points.find(frame.number);
  if (frame.is_draft || point == session.points.end())
    return start_section("This frame", "not coded yet");
  const auto bytes = static_cast<double>(point->second.bytes);
  start_section("This frame", picture_kind(point->second.type));
  std::vector<Figure> figures = {
      {size_text(bytes), fmt::format("{:.1f} Mbit/s", 8e-6 * bytes * session.frame_rate())}};
  if (frame.quality) {
    figures.push_back(
        {frame.quality->is_exact() ? "Exact" : fmt::format("{:.2f} dB", frame.quality->psnr()),
         "PSNR"});
    if (const std::optional<double> ssim = frame.quality->ssim())
      figures.push_back({fmt::format("{:.4f}", *ssim), "SSIM"});
  } else {
    figures.push_back({std::string(name_of(frame.anatomy.transform.vertical)), "Wavelet"});
    figures.push_back({std::to_string(frame.anatomy.transform.depth), "Depth"});
  }
  draw_figures(figures, ImGui::GetContentRegionAvail().x / 3);
}

void draw_stage_times(const Session& session) {
  constexpr const char* kNames[] = {"Read", "Filter", "Encode", "Decode", "Measure", "Paint"};
  preview::StepTimes ms = session.painted->frame->ms;
  ms[preview::kPaint] = session.painted->paint_ms;
  const double longest = *std::max_element(ms.begin(), ms.end());
  start_section("Time per stage", session.latency_ms < 1e3
                                      ? fmt::format("shown in {:.0f} ms", session.latency_ms)
                                      : fmt::format("shown in {:.1f} s", session.latency_ms / 1e3));
  const float width = ImGui::GetContentRegionAvail().x;
  const float step = px(17);
  ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, px(6));
  for (int stage = 0; stage < preview::kSteps; ++stage, at.y += step) {
    const float length =
        std::max(static_cast<float>(ms[stage] / longest) * (width - px(150)), px(1));
    caption(at, {0, 0.5F}, kNames[stage]);
    ImGui::GetWindowDrawList()->AddRectFilled(at + ImVec2(px(78), -px(3)),
                                              at + ImVec2(px(78) + length, px(3)), kBright, px(2));
    caption(at + ImVec2(width, 0), {1, 0.5F}, fmt::format("{:.1f} ms", ms[stage]), kText);
  }
  ImGui::Dummy({0, step * int{preview::kSteps}});
}

void draw_checks(Session& session) {
  const Disabled disabled(session.task || session.is_inspecting() || !session.problem.empty());
  const float width = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
  if (ImGui::Button("Verify", {width, 0})) session.start_verifying();
  hint("Code a few frames with the reference backend too, and compare (-e)");
  ImGui::SameLine();
  if (ImGui::Button("Speedup", {width, 0})) session.start_timing();
  hint("Time a few frames on two backends (-p)");
}

}  // namespace

void draw_sidebar(Session& session, Rect place) {
  const Panel panel("sidebar", place, kPanel, true);
  start_section("Coding", session.device.substr(0, 34));
  draw_settings(session);
  if (!session.painted) return;
  draw_frame_figures(session, *session.painted->frame);
  if (!session.is_exporting()) draw_stage_times(session);
  draw_checks(session);
  if (!session.notices.empty()) start_section("Notes", "");
  ImGui::PushFont(small_font());
  for (const std::string& line : session.notices) wrapped_text(line, kAmber);
  ImGui::PopFont();
}

}  // namespace wavebrook::ui
