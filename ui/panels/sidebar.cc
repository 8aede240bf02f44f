// The settings, and below them what they do to the frame on show.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

// With the buttons below them. In a low window they give way.
constexpr float kStageTimesHeight = 160;

void draw_point(const preview::FramePoint& point, const preview::PreviewFrame& frame,
                const char* letter, ImU32 colour) {
  const auto bytes = static_cast<double>(point.bytes);
  std::vector<Figure> figures = {
      {letter + size_text(bytes),
       fmt::format("{:.1f} Mbit/s", 8e-6 * bytes * frame.video.frame_rate.value()), colour}};
  if (frame.quality) {
    figures.push_back(
        {frame.quality->is_exact() ? "Exact" : fmt::format("{:.2f} dB", frame.quality->psnr()),
         "PSNR", colour});
    if (const std::optional<double> ssim = frame.quality->ssim())
      figures.push_back({fmt::format("{:.4f}", *ssim), "SSIM", colour});
  } else if (frame.stats.bytes > 0) {
    figures.push_back({std::string(name_of(frame.stats.transform.vertical)), "Wavelet", colour});
    figures.push_back({std::to_string(frame.stats.transform.depth), "Depth", colour});
  }
  draw_figures(figures, ImGui::GetContentRegionAvail().x * 0.37F);
}

void draw_frame_figures(const Session& session, const preview::Painted& painted) {
  const int64_t number = painted.frame->number;
  const auto& [of_b, of_a] = session.plots.points;
  if (!of_b.contains(number))
    return start_section("This frame",
                         session.engine.is_busy ? "not coded yet" : "not coded in this view");
  start_section("This frame", picture_kind(of_b.at(number).type));
  const bool has_a = painted.of_a && of_a.contains(number);
  if (has_a) draw_point(of_a.at(number), *painted.of_a, "A  ", kViolet);
  draw_point(of_b.at(number), *painted.frame, has_a ? "B  " : "", kText);
}

void draw_bar(ImVec2 left, float length, ImU32 colour) {
  ImGui::GetWindowDrawList()->AddRectFilled(
      left - ImVec2(0, px(3)), left + ImVec2(std::max(length, px(1)), px(3)), colour, px(2));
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
  const float step = px(16);
  ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, px(5));
  for (int stage = 0; stage < preview::kSteps; ++stage, at.y += step) {
    caption(at, {0, 0.5F}, kNames[stage]);
    draw_bar(at + ImVec2(px(78), 0), static_cast<float>(ms[stage] / longest) * (width - px(150)),
             kBright);
    caption(at + ImVec2(width, 0), {1, 0.5F}, fmt::format("{:.1f} ms", ms[stage]), kText);
  }
  ImGui::Dummy({0, step * int{preview::kSteps} - px(4)});
}

void draw_speed(const SpeedComparison& speed) {
  start_section("Speedup", fmt::format("{:.1f} times", speed.speedup()));
  const float width = ImGui::GetContentRegionAvail().x;
  const auto length_of = [&](double ms) {
    return static_cast<float>(ms / std::max(speed.baseline.total_ms, speed.contender.total_ms)) *
           width;
  };
  ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, px(5));
  for (const BackendTime& time : {speed.baseline, speed.contender}) {
    const double transfer_ms = time.phases.transfer_ms;
    caption(at, {0, 0.5F}, std::string(name_of(time.device.backend)));
    caption(at + ImVec2(width, 0), {1, 0.5F},
            (transfer_ms > 0 ? fmt::format("{:.3f} + ", transfer_ms / speed.iterations) : "") +
                fmt::format("{:.3f} ms", time.kernel_ms() / speed.iterations),
            kText);
    if (transfer_ms > 0) draw_bar(at + ImVec2(0, px(15)), length_of(transfer_ms), kAmber);
    draw_bar(at + ImVec2(length_of(transfer_ms), px(15)), length_of(time.kernel_ms()), kBright);
    at.y += px(34);
  }
  const Swatch phases[] = {{kAmber, "Transfers"}, {kBright, "Kernels"}};
  draw_swatches(at + ImVec2(0, px(2)), phases);
  ImGui::Dummy({0, px(84)});
}

void draw_checks(Session& session) {
  const bool has_work =
      session.look.studies() ? session.painted->kernel != nullptr : !session.is_inspecting();
  const Disabled disabled(session.task || !has_work || !session.problem.empty());
  const float width = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
  // At the foot of the panel, so that the buttons stay where they are.
  ImGui::SetCursorPosY(std::max(
      ImGui::GetCursorPosY(),
      ImGui::GetWindowHeight() - ImGui::GetFrameHeight() - ImGui::GetStyle().WindowPadding.y));
  if (ImGui::Button("Verify", {width, 0})) session.start_verifying();
  hint("Do the same work with the reference backend too, and compare (-e)");
  ImGui::SameLine();
  if (ImGui::Button("Speedup", {width, 0})) session.start_timing();
  hint("Time the same work on two backends (-p)");
}

}  // namespace

void draw_sidebar(Session& session, Rect place) {
  const Panel panel("sidebar", place, kPanel, true);
  Look& look = session.look;
  const char* title = look.view == View::kKernel   ? "Kernel"
                      : look.view == View::kStereo ? "Stereo"
                      : session.a                  ? "Coding of B"
                                                   : "Coding";
  start_section(title,
                session.engine.device ? shortened(describe(*session.engine.device), px(215)) : "");
  look.studies() ? draw_study_settings(session) : draw_settings(session);
  draw_backend(session);
  if (look.view == View::kDifference || look.view == View::kSubbands) {
    row_label("Gain");
    if (auto gain = static_cast<float>(look.gain);
        slider("##gain", gain, 1, 64, "%.0f times", true))
      look.gain = static_cast<int>(std::lround(gain));
  }
  if (!session.painted) return;
  const preview::Painted& painted = *session.painted;
  if (painted.kernel)
    start_section("This frame", fmt::format("first run {:.2f} ms", painted.kernel->ms));
  if (!painted.kernel && look.view != View::kCurve) draw_frame_figures(session, painted);
  if (session.speed) {
    draw_speed(*session.speed);
  } else if (!session.is_exporting() && !look.studies() && look.view != View::kCurve &&
             ImGui::GetContentRegionAvail().y > px(kStageTimesHeight)) {
    draw_stage_times(session);
  }
  draw_checks(session);
}

}  // namespace wavebrook::ui
