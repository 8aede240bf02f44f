// The timeline holds the transport controls, and the plots that share their axis.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

ImU32 colour_of(std::string_view type) {
  if (type == "I") return kRed;
  return type == "P" ? kAmber : kBright;
}

struct FrameAxis {
  float left, right;
  int64_t frames;

  float x_of(double frame) const {
    return std::lerp(left, right, static_cast<float>(frame / frames));
  }
  int64_t frame_at(float x) const {
    const double share = (x - left) / (right - left);
    return std::clamp<int64_t>(share * frames, 0, frames - 1);
  }
};

enum class Icon { kBack, kPlay, kPause, kForward };

bool icon_button(const char* id, Icon icon, const char* explanation) {
  const bool is_pressed = ImGui::Button(id, {px(34), 0});
  hint(explanation);
  const ImVec2 centre = Rect{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}.centre();
  const ImU32 colour = ImGui::GetColorU32(ImGuiCol_Text);
  const float direction = icon == Icon::kBack ? -1 : 1;
  const float half = px(icon == Icon::kPlay || icon == Icon::kPause ? 6 : 4.5F);
  const auto bar = [&](float x) {
    fill_rect(centre + ImVec2(x - px(1.2F), -half), centre + ImVec2(x + px(1.2F), half), colour);
  };
  if (icon == Icon::kPause) {
    bar(-px(3));
    bar(px(3));
  } else {
    const ImVec2 tip(direction * px(icon == Icon::kPlay ? 6 : 3), 0);
    draw_list().AddTriangleFilled(centre + tip, centre + ImVec2(-px(4), half) * direction,
                                  centre + ImVec2(-px(4), -half) * direction, colour);
    if (icon != Icon::kPlay) bar(direction * px(4.5F));
  }
  ImGui::SameLine(0, px(2));
  return is_pressed;
}

std::string clock_text(double seconds) {
  return fmt::format("{}:{:05.2f}", static_cast<int>(seconds / 60), std::fmod(seconds, 60));
}

void draw_transport(Session& session) {
  const Disabled disabled(!session.painted || session.is_exporting());
  if (icon_button("##back", Icon::kBack, "One frame back (Left)")) session.go_to(session.frame - 1);
  const Icon play_icon = session.is_playing ? Icon::kPause : Icon::kPlay;
  if (icon_button("##play", play_icon, "Play or pause (Space)")) session.toggle_playing();
  if (icon_button("##forward", Icon::kForward, "One frame on (Right)"))
    session.go_to(session.frame + 1);
  ImGui::SameLine();
  if (lit_button("Loop", session.loops)) session.loops = !session.loops;
  ImGui::SameLine(0, px(2));
  if (lit_button("Real time", session.keeps_time)) session.keeps_time = !session.keeps_time;
  hint("Drop the frames that there is no time for");
  const FrameOptions& marks = session.b.settings.frames;
  ImGui::SameLine();
  if (lit_button("In", marks.start.has_value())) session.toggle_in_mark();
  hint("Start the export at this frame. Again takes the mark away (I)");
  ImGui::SameLine(0, px(2));
  if (lit_button("Out", marks.frames.has_value())) session.toggle_out_mark();
  hint("End the export with this frame. Again takes the mark away (O)");
  if (!session.clip) return;
  const std::optional<int64_t> count = session.frame_count();
  ImGui::SameLine(0, px(16));
  text(fmt::format("Frame {}", session.frame));
  ImGui::SameLine();
  const std::string time = clock_text(session.frame / session.frame_rate());
  text(fmt::format("of {}    {}", count ? std::to_string(*count) : "…", time), kFaint);
}

using PlottedPoints = std::vector<const preview::FramePoint*>;

// Where frames share a column of pixels, the largest stands for them, and a measured one wins.
PlottedPoints thinned(const Points& points, FrameAxis axis) {
  const auto rank = [](const preview::FramePoint& point) {
    return std::pair(point.quality.has_value(), point.bytes);
  };
  PlottedPoints kept;
  float previous_column = -1;
  for (const auto& [number, point] : points) {
    const float column = std::floor(axis.x_of(number));
    if (column != previous_column) kept.push_back(&point);
    if (rank(*kept.back()) < rank(point)) kept.back() = &point;
    previous_column = column;
  }
  return kept;
}

// B's frames are drawn as bars, and A's as dashes.
void plot_bytes(const std::array<PlottedPoints, 2>& points, FrameAxis axis, Rect plot) {
  size_t max = 0;
  for (const PlottedPoints& of_role : points) {
    for (const preview::FramePoint* point : of_role) max = std::max(max, point->bytes);
  }
  if (max == 0) return;
  for (const preview::Role role : {preview::kB, preview::kA}) {
    for (const preview::FramePoint* point : points.at(role)) {
      const float left = std::floor(axis.x_of(point->number));
      const float next = std::floor(axis.x_of(point->number + 1));
      const float right = std::max(next - left > 2 ? next - 1 : next, left + 1);
      const float top = plot.max.y - std::max(plot.size().y * point->bytes / max, 1.0F);
      if (role == preview::kB) fill_rect({left, top}, {right, plot.max.y}, colour_of(point->type));
      if (role == preview::kA) fill_rect({left, top}, {right, top + px(2)}, kViolet);
    }
  }
  caption({plot.min.x - px(8), plot.centre().y}, {1, 0}, "to " + size_text(max));
}

double psnr_of(const preview::FramePoint& point) {
  return point.quality ? point.quality->psnr() : NAN;
}

void plot_psnr(const std::array<PlottedPoints, 2>& points, FrameAxis axis, Rect plot) {
  double min = INFINITY, max = 0;
  for (const PlottedPoints& of_role : points) {
    for (const preview::FramePoint* point : of_role) {
      if (!std::isfinite(psnr_of(*point))) continue;
      min = std::min(min, std::floor(psnr_of(*point)));
      max = std::max(max, std::floor(psnr_of(*point)) + 1);
    }
  }
  if (min > max) return;
  caption({plot.min.x - px(8), plot.centre().y}, {1, 0}, fmt::format("{:.0f}–{:.0f} dB", min, max));
  const float frame_width = axis.x_of(1) - axis.x_of(0);
  for (const preview::Role role : {preview::kA, preview::kB}) {
    const ImU32 colour = role == preview::kB ? kGreen : kViolet;
    ImVec2 previous(-FLT_MAX, 0);
    for (const preview::FramePoint* point : points.at(role)) {
      if (!std::isfinite(psnr_of(*point))) continue;
      const auto share = static_cast<float>((psnr_of(*point) - min) / (max - min));
      const ImVec2 at(axis.x_of(point->number + 0.5),
                      std::lerp(plot.max.y - px(2), plot.min.y + px(2), share));
      const bool is_joined = at.x - previous.x < std::max(1.5F * frame_width, 2.0F);
      if (is_joined) draw_list().AddLine(previous, at, colour, px(1.5F));
      if (!is_joined) draw_list().AddCircleFilled(at, px(2), colour);
      previous = at;
    }
  }
}

// The frames outside the marks are dimmed.
void draw_marks(FrameRange marked, FrameAxis axis, Rect area) {
  const auto mark = [&](int64_t frame, float edge) {
    const float x = axis.x_of(std::min(frame, axis.frames));
    fill_rect({std::min(x, edge), area.min.y}, {std::max(x, edge), area.max.y},
              with_alpha(kPanel, 190));
    draw_list().AddLine({x, area.min.y}, {x, area.max.y}, kAmber, px(2));
  };
  if (marked.first > 0) mark(marked.first, axis.left);
  if (marked.end < FrameRange::kEndless) mark(marked.end, axis.right);
}

void follow_pointer(Session& session, FrameAxis axis, Rect area) {
  ImGui::SetCursorScreenPos(area.min);
  ImGui::InvisibleButton("plots", area.size());
  name_control("timeline");
  const int64_t number = axis.frame_at(ImGui::GetMousePos().x);
  if (ImGui::IsItemActive()) session.go_to(number);
  std::string lines = fmt::format("Frame {}", number);
  for (const preview::Role role : {preview::kA, preview::kB}) {
    const Points& points = session.plots.points.at(role);
    if (!points.contains(number)) continue;
    const preview::FramePoint& point = points.at(number);
    lines += fmt::format("\n{}{}, {}", role_prefix(role, session.a.has_value()),
                         picture_kind(point.type), size_text(point.bytes));
    if (point.quality) lines += fmt::format(", {:.2f} dB", point.quality->psnr());
  }
  hint(lines);
}

}  // namespace

void draw_timeline(Session& session, Rect place) {
  const Panel panel("timeline", place);
  draw_transport(session);
  const FrameAxis axis{place.min.x + px(92), place.max.x - px(14), session.known_frames()};
  const Rect track{{axis.left, place.min.y + px(46)}, {axis.right, place.min.y + px(50)}};
  const float top = track.max.y + px(10), bottom = place.max.y - px(6);
  const float middle = std::round(std::lerp(top, bottom, 0.54F));
  const Rect bytes{{axis.left, top}, {axis.right, middle - px(3)}};
  const Rect psnr{{axis.left, middle + px(3)}, {axis.right, bottom}};
  for (const Rect plot : {bytes, psnr}) fill_rect(plot.min, plot.max, kBackdrop, px(3));
  fill_rect(track.min, track.max, kHovered, px(2));
  caption({axis.left - px(8), bytes.centre().y}, {1, 1}, "Bytes", kText);
  caption({axis.left - px(8), psnr.centre().y}, {1, 1}, "PSNR", kText);
  std::vector<Swatch> types = {
      {colour_of("I"), "Intra"}, {colour_of("P"), "Predicted"}, {colour_of("B"), "Bi-predicted"}};
  if (session.a) types.push_back({kViolet, "A"});
  draw_swatches({axis.right - width_of(types), place.min.y + px(23)}, types);
  if (!session.clip) return;

  const std::array points = {thinned(session.plots.points[preview::kB], axis),
                             thinned(session.plots.points[preview::kA], axis)};
  if (points[preview::kB].size() < 2)
    caption(bytes.centre(), {0.5F, 0.5F}, "Frames are plotted as you play, step or export");
  plot_bytes(points, axis, bytes);
  plot_psnr(points, axis, psnr);
  const float head = std::round(axis.x_of(session.frame + 0.5));
  fill_rect(track.min, {head, track.max.y}, kAccent, px(2));
  draw_marks(session.marked(), axis, {track.min, psnr.max});
  draw_list().AddLine({head, track.max.y}, {head, psnr.max.y}, with_alpha(kText, 170), px(1));
  draw_list().AddCircleFilled({head, track.centre().y}, px(6), kText);
  follow_pointer(session, axis, {track.min - ImVec2(px(6), px(7)), psnr.max + ImVec2(px(6), 0)});
}

}  // namespace wavebrook::ui
