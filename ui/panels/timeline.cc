// The transport, and the plots that share its axis.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

ImU32 colour_of(std::string_view type) {
  return type == "I" ? kRed : type == "P" ? kAmber : kBright;
}

// Frames lie side by side between the edges.
struct Axis {
  float left, right;
  int64_t frames;

  float x_of(double frame) const {
    return std::lerp(left, right, static_cast<float>(frame / static_cast<double>(frames)));
  }
  int64_t frame_at(float x) const {
    return std::clamp(
        static_cast<int64_t>((x - left) / (right - left) * static_cast<double>(frames)), int64_t{0},
        frames - 1);
  }
};

enum class Icon { kBack, kPlay, kPause, kForward };

bool icon_button(const char* id, Icon icon, const char* explanation) {
  const bool is_pressed = ImGui::Button(id, {px(34), 0});
  hint(explanation);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 centre = Rect{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}.centre();
  const ImU32 colour = ImGui::GetColorU32(ImGuiCol_Text);
  const float way = icon == Icon::kBack ? -1 : 1;
  const float half = px(icon == Icon::kPlay || icon == Icon::kPause ? 6 : 4.5F);
  const auto bar = [&](float x) {
    list.AddRectFilled(centre + ImVec2(x - px(1.2F), -half), centre + ImVec2(x + px(1.2F), half),
                       colour);
  };
  if (icon == Icon::kPause) {
    bar(-px(3));
    bar(px(3));
  } else {
    const ImVec2 tip(way * px(icon == Icon::kPlay ? 6 : 3), 0);
    list.AddTriangleFilled(centre + tip, centre + ImVec2(-px(4), half) * way,
                           centre + ImVec2(-px(4), -half) * way, colour);
    if (icon != Icon::kPlay) bar(way * px(4.5F));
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
  if (icon_button("##play", session.is_playing ? Icon::kPause : Icon::kPlay,
                  "Play or pause (Space)"))
    session.toggle_playing();
  if (icon_button("##forward", Icon::kForward, "One frame on (Right)"))
    session.go_to(session.frame + 1);
  ImGui::SameLine();
  if (lit_button("Loop", session.loops)) session.loops = !session.loops;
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
  text(fmt::format("of {}    {}", count ? std::to_string(*count) : "…",
                   clock_text(static_cast<double>(session.frame) / session.frame_rate())),
       kFaint);
}

// Where frames share a column of pixels, the largest stands for them.
std::vector<const preview::FramePoint*> thinned(const Points& points, Axis axis) {
  std::vector<const preview::FramePoint*> kept;
  float column = -1;
  for (const auto& [number, point] : points) {
    const float own = std::floor(axis.x_of(static_cast<double>(number)));
    if (std::exchange(column, own) != own) kept.push_back(&point);
    const auto rank = [](const preview::FramePoint& one) {
      return std::pair(one.quality.has_value(), one.bytes);
    };
    if (rank(*kept.back()) < rank(point)) kept.back() = &point;
  }
  return kept;
}
using Thinned = std::array<std::vector<const preview::FramePoint*>, 2>;

// B's are bars, and A's a dash for each frame.
void plot_bytes(const Thinned& points, Axis axis, Rect plot) {
  size_t most = 0;
  for (const auto& of_one : points) {
    for (const preview::FramePoint* point : of_one) most = std::max(most, point->bytes);
  }
  if (most == 0) return;
  for (const preview::Role role : {preview::kB, preview::kA}) {
    for (const preview::FramePoint* point : points.at(role)) {
      const float left = std::floor(axis.x_of(static_cast<double>(point->number)));
      const float next = std::floor(axis.x_of(static_cast<double>(point->number + 1)));
      const float top = plot.max.y - std::max(plot.size().y * point->bytes / most, 1.0F);
      ImGui::GetWindowDrawList()->AddRectFilled(
          {left, top},
          {std::max(next - (next - left > 2), left + 1),
           role == preview::kB ? plot.max.y : top + px(2)},
          role == preview::kB ? colour_of(point->type) : kViolet);
    }
  }
  caption({plot.min.x - px(8), plot.centre().y}, {1, 0},
          "to " + size_text(static_cast<double>(most)));
}

double psnr_of(const preview::FramePoint& point) {
  return point.quality ? point.quality->psnr() : NAN;
}

void plot_psnr(const Thinned& points, Axis axis, Rect plot) {
  double least = INFINITY, most = 0;
  for (const auto& of_one : points) {
    for (const preview::FramePoint* point : of_one) {
      if (!std::isfinite(psnr_of(*point))) continue;
      least = std::min(least, std::floor(psnr_of(*point)));
      most = std::max(most, std::floor(psnr_of(*point)) + 1);
    }
  }
  if (least > most) return;
  caption({plot.min.x - px(8), plot.centre().y}, {1, 0},
          fmt::format("{:.0f}–{:.0f} dB", least, most));
  const float frame_width = axis.x_of(1) - axis.x_of(0);
  for (const preview::Role role : {preview::kA, preview::kB}) {
    const ImU32 colour = role == preview::kB ? kGreen : kViolet;
    ImVec2 drawn(-FLT_MAX, 0);
    for (const preview::FramePoint* point : points.at(role)) {
      if (!std::isfinite(psnr_of(*point))) continue;
      const auto share = static_cast<float>((psnr_of(*point) - least) / (most - least));
      const ImVec2 at(axis.x_of(static_cast<double>(point->number) + 0.5),
                      std::lerp(plot.max.y - px(2), plot.min.y + px(2), share));
      const bool is_joined = at.x - drawn.x < std::max(1.5F * frame_width, 2.0F);
      if (is_joined) ImGui::GetWindowDrawList()->AddLine(drawn, at, colour, px(1.5F));
      if (!is_joined) ImGui::GetWindowDrawList()->AddCircleFilled(at, px(2), colour);
      drawn = at;
    }
  }
}

// What lies outside them is dimmed.
void draw_marks(FrameRange marked, Axis axis, Rect area) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const auto mark = [&](int64_t frame, float edge) {
    const float x = axis.x_of(static_cast<double>(std::min(frame, axis.frames)));
    list.AddRectFilled({std::min(x, edge), area.min.y}, {std::max(x, edge), area.max.y},
                       rgb(0x191C21, 190));
    list.AddLine({x, area.min.y}, {x, area.max.y}, kAmber, px(2));
  };
  if (marked.first > 0) mark(marked.first, axis.left);
  if (marked.end < FrameRange::kEndless) mark(marked.end, axis.right);
}

void follow_pointer(Session& session, Axis axis, Rect area) {
  ImGui::SetCursorScreenPos(area.min);
  ImGui::InvisibleButton("plots", area.size());
  const int64_t number = axis.frame_at(ImGui::GetMousePos().x);
  if (ImGui::IsItemActive()) session.go_to(number);
  std::string lines = fmt::format("Frame {}", number);
  for (const preview::Role role : {preview::kA, preview::kB}) {
    const Points& points = session.plots.points.at(role);
    if (!points.contains(number)) continue;
    const preview::FramePoint& point = points.at(number);
    lines += fmt::format("\n{}{}, {}",
                         role == preview::kA ? "A: "
                         : session.a         ? "B: "
                                             : "",
                         picture_kind(point.type), size_text(static_cast<double>(point.bytes)));
    if (point.quality) lines += fmt::format(", {:.2f} dB", point.quality->psnr());
  }
  hint(lines.c_str());
}

}  // namespace

void draw_timeline(Session& session, Rect place) {
  const Panel panel("timeline", place);
  draw_transport(session);
  const Axis axis{place.min.x + px(92), place.max.x - px(14), session.known_frames()};
  const auto lane = [&](float top, float bottom) {
    return Rect{{axis.left, top}, {axis.right, bottom}};
  };
  const Rect track = lane(place.min.y + px(46), place.min.y + px(50));
  const float top = track.max.y + px(10), bottom = place.max.y - px(6),
              middle = std::round(std::lerp(top, bottom, 0.54F));
  const Rect bytes = lane(top, middle - px(3)), psnr = lane(middle + px(3), bottom);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const Rect plot : {bytes, psnr}) list.AddRectFilled(plot.min, plot.max, kBackdrop, px(3));
  list.AddRectFilled(track.min, track.max, kHovered, px(2));
  caption({axis.left - px(8), bytes.centre().y}, {1, 1}, "Bytes", kText);
  caption({axis.left - px(8), psnr.centre().y}, {1, 1}, "PSNR", kText);
  std::vector<Swatch> types = {
      {colour_of("I"), "Intra"}, {colour_of("P"), "Predicted"}, {colour_of("B"), "Bi-predicted"}};
  if (session.a) types.push_back({kViolet, "A"});
  draw_swatches({axis.right - width_of(types), place.min.y + px(23)}, types);
  if (!session.clip) return;

  const Thinned points = {thinned(session.plots.points[preview::kB], axis),
                          thinned(session.plots.points[preview::kA], axis)};
  if (points[preview::kB].size() < 2)
    caption(bytes.centre(), {0.5F, 0.5F}, "Frames are plotted as you play, step or export");
  plot_bytes(points, axis, bytes);
  plot_psnr(points, axis, psnr);
  const float head = std::round(axis.x_of(static_cast<double>(session.frame) + 0.5));
  list.AddRectFilled(track.min, {head, track.max.y}, kAccent, px(2));
  draw_marks(session.marked(), axis, {track.min, psnr.max});
  list.AddLine({head, track.max.y}, {head, psnr.max.y}, rgb(0xE6E9EE, 170), px(1));
  list.AddCircleFilled({head, track.centre().y}, px(6), kText);
  follow_pointer(session, axis, {track.min - ImVec2(px(6), px(7)), psnr.max + ImVec2(px(6), 0)});
}

}  // namespace wavebrook::ui
