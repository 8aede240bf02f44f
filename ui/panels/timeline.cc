// The transport, and the plots that share its axis.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

using Points = std::map<int64_t, preview::FramePoint>;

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
void plot_bytes(const Points& points, Axis axis, Rect plot) {
  size_t most = 1;
  std::map<float, const preview::FramePoint*> columns;
  for (const auto& [number, point] : points) {
    most = std::max(most, point.bytes);
    const preview::FramePoint*& largest =
        columns[std::floor(axis.x_of(static_cast<double>(number)))];
    if (largest == nullptr || largest->bytes < point.bytes) largest = &point;
  }
  for (const auto& [left, point] : columns) {
    const float next = std::floor(axis.x_of(static_cast<double>(point->number + 1)));
    const float height = std::max(plot.size().y * point->bytes / most, 1.0F);
    ImGui::GetWindowDrawList()->AddRectFilled(
        {left, plot.max.y - height}, {std::max(next - (next - left > 2), left + 1), plot.max.y},
        colour_of(point->type));
  }
  if (!points.empty())
    caption({plot.min.x - px(8), plot.centre().y}, {1, 0},
            "to " + size_text(static_cast<double>(most)));
}

void plot_psnr(const Points& points, Axis axis, Rect plot) {
  const auto is_plotted = [](const preview::FramePoint& point) {
    return std::isfinite(point.psnr.value_or(NAN));
  };
  double least = INFINITY;
  double most = 0;
  for (const auto& [number, point] : points) {
    if (!is_plotted(point)) continue;
    least = std::min(least, std::floor(point.psnr.value_or(0)));
    most = std::max(most, std::floor(point.psnr.value_or(0)) + 1);
  }
  if (least > most) return;
  caption({plot.min.x - px(8), plot.centre().y}, {1, 0},
          fmt::format("{:.0f}–{:.0f} dB", least, most));
  std::optional<int64_t> previous;
  ImVec2 drawn(-FLT_MAX, 0);
  for (const auto& [number, point] : points) {
    if (!is_plotted(point)) continue;
    const auto share = static_cast<float>((point.psnr.value_or(0) - least) / (most - least));
    const ImVec2 at(axis.x_of(static_cast<double>(number) + 0.5),
                    std::lerp(plot.max.y - px(2), plot.min.y + px(2), share));
    const bool is_joined = std::exchange(previous, number) == number - 1;
    if (at.x - drawn.x < 1) continue;
    if (is_joined) ImGui::GetWindowDrawList()->AddLine(drawn, at, kGreen, px(1.5F));
    if (!is_joined) ImGui::GetWindowDrawList()->AddCircleFilled(at, px(1.5F), kGreen);
    drawn = at;
  }
}

void follow_pointer(Session& session, Axis axis, Rect area) {
  ImGui::SetCursorScreenPos(area.min);
  ImGui::InvisibleButton("plots", area.size());
  const int64_t number = axis.frame_at(ImGui::GetMousePos().x);
  if (ImGui::IsItemActive()) session.go_to(number);
  std::string line = fmt::format("Frame {}", number);
  if (const auto found = session.points.find(number); found != session.points.end()) {
    const preview::FramePoint& point = found->second;
    line += fmt::format(": {}, {}", picture_kind(point.type),
                        size_text(static_cast<double>(point.bytes)));
    if (point.psnr) line += fmt::format(", {:.2f} dB", *point.psnr);
  }
  hint(line.c_str());
}

}  // namespace

void draw_timeline(Session& session, Rect place) {
  const Panel panel("timeline", place);
  draw_transport(session);
  const Axis axis{place.min.x + px(92), place.max.x - px(14), session.known_frames()};
  const auto lane_at = [&](float top, float height) {
    return Rect{{axis.left, place.min.y + px(top)}, {axis.right, place.min.y + px(top + height)}};
  };
  const Rect track = lane_at(46, 4);
  const Rect bytes = lane_at(60, 44);
  const Rect psnr = lane_at(110, 36);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for (const Rect plot : {bytes, psnr}) list.AddRectFilled(plot.min, plot.max, kBackdrop, px(3));
  list.AddRectFilled(track.min, track.max, kHovered, px(2));
  caption({axis.left - px(8), bytes.centre().y}, {1, 1}, "Bytes", kText);
  caption({axis.left - px(8), psnr.centre().y}, {1, 1}, "PSNR", kText);
  const Swatch types[] = {{colour_of("I"), "Intra"}, {colour_of("P"), "P"}, {colour_of("B"), "B"}};
  draw_swatches({axis.right - width_of(types), place.min.y + px(23)}, types);
  if (!session.clip) return;

  if (session.points.size() < 2)
    caption(bytes.centre(), {0.5F, 0.5F}, "Frames are plotted as you play, step or export");
  plot_bytes(session.points, axis, bytes);
  plot_psnr(session.points, axis, psnr);
  const float head = std::round(axis.x_of(static_cast<double>(session.frame) + 0.5));
  list.AddRectFilled(track.min, {head, track.max.y}, kAccent, px(2));
  list.AddLine({head, track.max.y}, {head, psnr.max.y}, rgb(0xE6E9EE, 170), px(1));
  list.AddCircleFilled({head, track.centre().y}, px(6), kText);
  follow_pointer(session, axis, {track.min - ImVec2(px(6), px(7)), psnr.max + ImVec2(px(6), 0)});
}

}  // namespace wavebrook::ui
