// The sidebar shows the settings, and below them what they do to the frame on show.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

// The stage times are left out unless this much room is left for them and the buttons below.
constexpr float kStageTimesHeight = 160;

void draw_point(const preview::FramePoint& point, const preview::PreviewFrame& frame,
                const char* letter, ImU32 colour) {
  const double megabits = 8e-6 * point.bytes * frame.video.frame_rate.value();
  std::vector<Figure> figures = {
      {letter + size_text(point.bytes), fmt::format("{:.1f} Mbit/s", megabits), colour}};
  if (frame.quality) {
    const std::string psnr = fmt::format("{:.2f} dB", frame.quality->psnr());
    figures.push_back({frame.quality->is_exact() ? "Exact" : psnr, "PSNR", colour});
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
  const char* absence = session.engine.is_busy ? "not coded yet" : "not coded in this view";
  if (!of_b.contains(number)) return start_section("This frame", absence);
  start_section("This frame", picture_kind(of_b.at(number).type));
  const bool has_a = painted.of_a && of_a.contains(number);
  if (has_a) draw_point(of_a.at(number), *painted.of_a, "A  ", kViolet);
  draw_point(of_b.at(number), *painted.frame, has_a ? "B  " : "", kText);
}

void draw_bar(ImVec2 left, float length, ImU32 colour) {
  fill_rect(left - ImVec2(0, px(3)), left + ImVec2(std::max(length, px(1)), px(3)), colour, px(2));
}

void draw_stage_times(const Session& session) {
  constexpr const char* kNames[] = {"Read", "Filter", "Encode", "Decode", "Measure", "Paint"};
  preview::StepTimes ms = session.painted->frame->ms;
  ms[preview::kPaint] = session.painted->paint_ms;
  const double longest = std::ranges::max(ms);
  start_section("Time per stage", session.latency_ms < 1e3
                                      ? fmt::format("shown in {:.0f} ms", session.latency_ms)
                                      : fmt::format("shown in {:.1f} s", session.latency_ms / 1e3));
  const float width = ImGui::GetContentRegionAvail().x;
  const float step = px(16);
  ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, px(5));
  for (int stage = 0; stage < preview::kSteps; ++stage) {
    const float share = ms[stage] / longest;
    caption(at, {0, 0.5F}, kNames[stage]);
    draw_bar(at + ImVec2(px(78), 0), share * (width - px(150)), kBright);
    caption(at + ImVec2(width, 0), {1, 0.5F}, fmt::format("{:.1f} ms", ms[stage]), kText);
    at.y += step;
  }
  ImGui::Dummy({0, step * int{preview::kSteps} - px(4)});
}

void draw_speed(const SpeedComparison& speed) {
  start_section("Speedup", fmt::format("{:.1f} times", speed.speedup()));
  const float width = ImGui::GetContentRegionAvail().x;
  const double longest = std::max(speed.baseline.total_ms, speed.contender.total_ms);
  const auto length_of = [&](double ms) { return static_cast<float>(ms / longest) * width; };
  ImVec2 at = ImGui::GetCursorScreenPos() + ImVec2(0, px(5));
  for (const BackendTime& time : {speed.baseline, speed.contender}) {
    const double transfer_ms = time.phases.transfer_ms;
    std::string line = fmt::format("{:.3f} ms", time.kernel_ms() / speed.iterations);
    if (transfer_ms > 0) line = fmt::format("{:.3f} + {}", transfer_ms / speed.iterations, line);
    caption(at, {0, 0.5F}, std::string(name_of(time.device.backend)));
    caption(at + ImVec2(width, 0), {1, 0.5F}, line, kText);
    if (transfer_ms > 0) draw_bar(at + ImVec2(0, px(15)), length_of(transfer_ms), kAmber);
    draw_bar(at + ImVec2(length_of(transfer_ms), px(15)), length_of(time.kernel_ms()), kBright);
    at.y += px(34);
  }
  draw_swatches(at + ImVec2(0, px(2)), {{kAmber, "Transfers"}, {kBright, "Kernels"}});
  ImGui::Dummy({0, px(84)});
}

void draw_offset(int64_t& offset) {
  row_label("Offset");
  constexpr int64_t kStep = 1, kLeap = 10, kMax = INT32_MAX;
  ImGui::InputScalar("##offset", ImGuiDataType_S64, &offset, &kStep, &kLeap);
  offset = std::clamp(offset, -kMax, kMax);
  hint("This frame of the other file is shown beside the first of B");
}

void draw_checks(Session& session) {
  const bool has_work =
      session.look.studies() ? session.painted->kernel != nullptr : !session.is_inspecting();
  const Disabled disabled(session.task || !has_work || !session.problem.empty());
  const float width = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
  // The buttons stand at the foot of the panel, so that they stay where they are.
  const float foot =
      ImGui::GetWindowHeight() - ImGui::GetFrameHeight() - ImGui::GetStyle().WindowPadding.y;
  ImGui::SetCursorPosY(std::max(ImGui::GetCursorPosY(), foot));
  if (lit_button("Verify", false, width)) session.start_verifying();
  hint("Do the same work with the reference backend too, and compare (-e)");
  ImGui::SameLine();
  if (lit_button("Speedup", false, width)) session.start_timing();
  hint("Time the same work on two backends (-p)");
}

}  // namespace

void draw_sidebar(Session& session, Rect place) {
  const Panel panel("sidebar", place, kPanel, true);
  Look& look = session.look;
  const char* title = session.a ? "Settings of B" : "Settings";
  if (look.studies()) title = look.view == View::kKernel ? "Kernel" : "Stereo";
  const std::optional<Device>& device = session.engine.device;
  start_section(title, device ? shortened(describe(*device), px(215)) : "");
  constexpr const char* kTabs[] = {"Coding", "Filters", "Labels"};
  if (!look.studies()) segments(kTabs, look.tab, ImGui::GetContentRegionAvail().x);
  if (look.studies()) {
    draw_study_settings(session);
  } else if (look.tab == Tab::kFilters) {
    return draw_filters(session);
  } else if (look.tab == Tab::kLabels) {
    draw_labels(session);
  } else {
    draw_settings(session);
  }
  draw_backend(session);
  if ((session.a && session.a->opening != session.b.opening) || session.original)
    draw_offset(session.offset);
  if (look.view == View::kDifference || look.view == View::kSubbands) {
    row_label("Gain");
    auto gain = static_cast<float>(look.gain);
    if (slider("##gain", gain, 1, 64, "%.0f times", true)) look.gain = std::lround(gain);
  }
  if (!session.painted) return;
  const preview::Painted& painted = *session.painted;
  if (painted.kernel)
    start_section("This frame", fmt::format("first run {:.2f} ms", painted.kernel->ms));
  if (!painted.kernel && look.view != View::kCurve) draw_frame_figures(session, painted);
  if (session.speed) draw_speed(*session.speed);
  const bool has_stages = !session.is_exporting() && !look.studies() && look.view != View::kCurve;
  const bool has_room = ImGui::GetContentRegionAvail().y > px(kStageTimesHeight);
  if (!session.speed && has_stages && has_room) draw_stage_times(session);
  draw_checks(session);
}

}  // namespace wavebrook::ui
