// The chart plots PSNR against bit rate. A click on a curve takes that setting.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

// The bit rate is on a logarithmic scale.
struct Chart {
  Chart(std::span<const Curve> curves, Rect place) : area(place) {
    for (const Curve& curve : curves) {
      for (const Curve::Point& point : curve.points()) {
        min_rate = std::min(min_rate, point.megabits / 1.3);
        max_rate = std::max(max_rate, point.megabits * 1.3);
        min_psnr = std::min(min_psnr, point.psnr - 1);
        max_psnr = std::max(max_psnr, point.psnr + 1);
        bytes_per_megabit = point.bytes / point.megabits;
      }
    }
  }

  bool is_empty() const { return max_rate == 0; }
  ImVec2 at(double megabits, double psnr) const {
    const float across = std::log(megabits / min_rate) / std::log(max_rate / min_rate);
    const float up = (psnr - min_psnr) / (max_psnr - min_psnr);
    return {std::lerp(area.min.x, area.max.x, across), std::lerp(area.max.y, area.min.y, up)};
  }
  ImVec2 at(const Curve::Point& point) const { return at(point.megabits, point.psnr); }

  Rect area;
  double min_rate = INFINITY, max_rate = 0, min_psnr = INFINITY, max_psnr = 0;
  double bytes_per_megabit = 0;
};

ImU32 curve_colour(const Curve& curve) {
  constexpr ImU32 kByProfile[] = {kBright, kAmber, kGreen};
  return curve.is_pinned ? kViolet : kByProfile[curve.settings.coding.profile_number()];
}

void draw_grid(const Chart& chart) {
  const Rect area = chart.area;
  const int first_decade = std::floor(std::log10(chart.min_rate));
  for (int decade = first_decade; std::pow(10, decade) < chart.max_rate; ++decade) {
    for (const int step : {1, 2, 5}) {
      const double megabits = step * std::pow(10, decade);
      const float x = std::round(chart.at(megabits, 0).x);
      if (x < area.min.x || x > area.max.x) continue;
      draw_list().AddLine({x, area.min.y}, {x, area.max.y}, kControl);
      caption({x, area.max.y + px(4)}, {0.5F, 0}, fmt::format("{:g} Mbit/s", megabits), kText);
      caption({x, area.max.y + px(20)}, {0.5F, 0}, size_text(megabits * chart.bytes_per_megabit));
    }
  }
  const int apart = chart.max_psnr - chart.min_psnr > 20 ? 5 : 2;
  const int first_psnr = round_up(static_cast<int>(std::ceil(chart.min_psnr)), apart);
  for (int psnr = first_psnr; psnr < chart.max_psnr; psnr += apart) {
    const float y = std::round(chart.at(1, psnr).y);
    draw_list().AddLine({area.min.x, y}, {area.max.x, y}, kControl);
    caption({area.min.x - px(8), y}, {1, 0.5F}, fmt::format("{} dB", psnr), kText);
  }
}

void draw_curve(const Chart& chart, const Curve& curve) {
  std::vector<ImVec2> line;
  for (const Curve::Point& point : curve.points()) line.push_back(chart.at(point));
  draw_list().AddPolyline(line.data(), line.size(), curve_colour(curve), 0, px(2));
  for (const ImVec2 point : line) draw_list().AddCircleFilled(point, px(4), curve_colour(curve));
}

// The label of A lies above and left of its mark, and that of B below and right of it.
void mark_setting(const Chart& chart, const Session& session, preview::Role role) {
  const bool is_a = role == preview::kA;
  const SideSettings& settings = is_a ? session.a.value().settings : session.b.settings;
  const ImVec2 offset = ImVec2(px(8), px(8)) * (is_a ? -1 : 1);
  for (const Curve& curve : session.curves) {
    const std::optional<Curve::Point> point = curve.point_of(settings);
    if (!point) continue;
    draw_list().AddCircle(chart.at(*point), px(8), kText, 0, px(2));
    pill(chart.at(*point) + offset, is_a ? ImVec2(1, 1) : ImVec2(0, 0),
         role_prefix(role, session.a.has_value()) + settings.coding.rate_text());
  }
}

std::string curve_label(const Curve& curve) {
  const std::string name = (curve.is_pinned ? "A: " : "") + curve.settings.description(false);
  const std::optional<Status>& outcome = curve.answer.outcome;
  if (!outcome) return name + ": measuring…";
  if (!outcome->ok()) return name + ": " + outcome->message();
  return curve.points().empty() ? name + ": exact at all these rates" : name;
}

struct Pick {
  const Curve* curve = nullptr;
  Curve::Point point{};
};

// Finds the place on any curve that is nearest to the pointer, and snaps to measured points.
Pick pick_at(const Chart& chart, std::span<const Curve> curves, ImVec2 pointer) {
  constexpr int kPlaces = 16;
  Pick pick;
  float nearest = px(24);
  for (const Curve& curve : curves) {
    const std::vector<Curve::Point> points = curve.points();
    for (int i = 0; i <= kPlaces * (std::ssize(points) - 1); ++i) {
      const int start = i / kPlaces;
      const double share = 1.0 * (i % kPlaces) / kPlaces;
      const bool is_measured = share == 0;
      const Curve::Point point =
          is_measured ? points[start] : between(points[start], points[start + 1], share);
      const ImVec2 gap = chart.at(point) - pointer;
      const float distance = std::hypot(gap.x, gap.y) - (is_measured ? px(8) : 0);
      if (distance >= nearest) continue;
      nearest = distance;
      pick = {&curve, point};
    }
  }
  return pick;
}

void follow_picks(Session& session, const Chart& chart) {
  ImGui::SetCursorScreenPos(chart.area.min);
  const bool is_clicked = ImGui::InvisibleButton("curves", chart.area.size());
  if (!ImGui::IsItemHovered()) return;
  const Pick pick = pick_at(chart, session.curves, ImGui::GetMousePos());
  if (pick.curve == nullptr) return;
  SideSettings picked = pick.curve->settings;
  picked.coding.set_rate(pick.curve->mode(), pick.point.rate);
  const Curve::Point point = pick.curve->point_of(picked).value_or(pick.point);
  draw_list().AddCircleFilled(chart.at(point), px(6), kText);
  const std::string ssim = point.ssim ? fmt::format(", SSIM {:.4f}", *point.ssim) : "";
  hint(fmt::format("{}\n{:.1f} Mbit/s, {} in all\nPSNR {:.2f} dB{}", picked.description(),
                   point.megabits, size_text(point.bytes), point.psnr, ssim));
  if (!is_clicked) return;
  SideSettings& settings = session.b.settings;
  settings.take_coding(picked.coding);
  settings.filters = picked.filters;
  settings.inspects = false;
}

}  // namespace

void draw_curves(Session& session, Rect place) {
  const Chart chart(session.curves,
                    {place.min + ImVec2(px(64), px(34)), place.max - ImVec2(px(36), px(46))});
  caption(place.min + ImVec2(px(14), px(10)), {0, 0},
          "What coding " + file_name(session.b.input) +
              " would give, from sampled frames. Click a curve to take that setting.");
  if (!chart.is_empty()) draw_grid(chart);
  // The key stands at the top left, where rate-distortion curves leave the chart empty.
  ImVec2 key = chart.area.min + ImVec2(px(14), px(16));
  for (const Curve& curve : session.curves) {
    draw_swatches(key, {{curve_colour(curve), curve_label(curve)}});
    key.y += px(20);
  }
  if (chart.is_empty()) return;
  for (const Curve& curve : session.curves) draw_curve(chart, curve);
  if (session.a && !session.a->settings.inspects) mark_setting(chart, session, preview::kA);
  if (!session.is_inspecting()) mark_setting(chart, session, preview::kB);
  follow_picks(session, chart);
}

}  // namespace wavebrook::ui
