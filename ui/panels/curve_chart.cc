// PSNR against bit rate. A click on a curve takes that setting.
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
    return {std::lerp(
                area.min.x, area.max.x,
                static_cast<float>(std::log(megabits / min_rate) / std::log(max_rate / min_rate))),
            std::lerp(area.max.y, area.min.y,
                      static_cast<float>((psnr - min_psnr) / (max_psnr - min_psnr)))};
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
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const Rect area = chart.area;
  for (int decade = static_cast<int>(std::floor(std::log10(chart.min_rate)));
       std::pow(10, decade) < chart.max_rate; ++decade) {
    for (const int step : {1, 2, 5}) {
      const double megabits = step * std::pow(10, decade);
      const float x = std::round(chart.at(megabits, 0).x);
      if (x < area.min.x || x > area.max.x) continue;
      list.AddLine({x, area.min.y}, {x, area.max.y}, kControl);
      caption({x, area.max.y + px(4)}, {0.5F, 0}, fmt::format("{:g} Mbit/s", megabits), kText);
      caption({x, area.max.y + px(20)}, {0.5F, 0}, size_text(megabits * chart.bytes_per_megabit));
    }
  }
  const int apart = chart.max_psnr - chart.min_psnr > 20 ? 5 : 2;
  for (int psnr = round_up(static_cast<int>(std::ceil(chart.min_psnr)), apart);
       psnr < chart.max_psnr; psnr += apart) {
    const float y = std::round(chart.at(1, psnr).y);
    list.AddLine({area.min.x, y}, {area.max.x, y}, kControl);
    caption({area.min.x - px(8), y}, {1, 0.5F}, fmt::format("{} dB", psnr), kText);
  }
}

void draw_curve(const Chart& chart, const Curve& curve) {
  std::vector<ImVec2> line;
  for (const Curve::Point& point : curve.points()) line.push_back(chart.at(point));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddPolyline(line.data(), static_cast<int>(line.size()), curve_colour(curve), 0, px(2));
  for (const ImVec2 point : line) list.AddCircleFilled(point, px(4), curve_colour(curve));
}

void mark_setting(const Chart& chart, std::span<const Curve> curves, const Settings& settings,
                  const std::string& letter, float side) {
  for (const Curve& curve : curves) {
    const std::optional<Curve::Point> point = curve.point_of(settings);
    if (!point) continue;
    ImGui::GetWindowDrawList()->AddCircle(chart.at(*point), px(8), kText, 0, px(2));
    pill(chart.at(*point) + ImVec2(px(8), px(8)) * side, side > 0 ? ImVec2(0, 0) : ImVec2(1, 1),
         letter + settings.coding.rate_text());
  }
}

// Where a chart of these curves is empty: at the top left.
void draw_key(std::span<const Curve> curves, ImVec2 at) {
  for (const Curve& curve : curves) {
    const std::optional<Status>& outcome = curve.answer.outcome;
    const std::string state = !outcome                 ? ": measuring…"
                              : !outcome->ok()         ? ": " + outcome->message()
                              : curve.points().empty() ? ": exact at all these rates"
                                                       : "";
    const Swatch swatch[] = {{curve_colour(curve), (curve.is_pinned ? "A: " : "") +
                                                       curve.settings.description(false) + state}};
    draw_swatches(at, swatch);
    at.y += px(20);
  }
}

struct Pick {
  const Curve* curve = nullptr;
  Curve::Point point{};
};

// The nearest place on any curve, if one is near. A measured point draws it to itself.
Pick pick_at(const Chart& chart, std::span<const Curve> curves, ImVec2 pointer) {
  constexpr int kPlaces = 16;
  Pick pick;
  float nearest = px(24);
  for (const Curve& curve : curves) {
    const std::vector<Curve::Point> points = curve.points();
    for (int i = 0; i <= kPlaces * (std::ssize(points) - 1); ++i) {
      const bool is_measured = i % kPlaces == 0;
      const Curve::Point point = is_measured ? points[i / kPlaces]
                                             : between(points[i / kPlaces], points[i / kPlaces + 1],
                                                       1.0 * (i % kPlaces) / kPlaces);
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
  const Pick pick =
      ImGui::IsItemHovered() ? pick_at(chart, session.curves, ImGui::GetMousePos()) : Pick();
  if (pick.curve == nullptr) return;
  Settings picked = pick.curve->settings;
  picked.coding.set_rate(pick.curve->mode(), pick.point.rate);
  const Curve::Point point = pick.curve->point_of(picked).value_or(pick.point);
  ImGui::GetWindowDrawList()->AddCircleFilled(chart.at(point), px(6), kText);
  hint(fmt::format("{}\n{:.1f} Mbit/s, {} in all\nPSNR {:.2f} dB{}", picked.description(),
                   point.megabits, size_text(point.bytes), point.psnr,
                   point.ssim ? fmt::format(", SSIM {:.4f}", *point.ssim) : "")
           .c_str());
  if (!is_clicked) return;
  Settings& settings = session.b.settings;
  settings.take_coding(picked.coding);
  settings.filters = picked.filters;
  settings.inspects = false;
}

}  // namespace

void draw_curves(Session& session, Rect place) {
  const Chart chart(session.curves,
                    {place.min + ImVec2(px(64), px(34)), place.max - ImVec2(px(36), px(46))});
  caption(place.min + ImVec2(px(14), px(10)), {0, 0},
          fmt::format(
              "What coding {} would give, from sampled frames. Click a curve to take that setting.",
              file_name(session.b.input)));
  if (!chart.is_empty()) draw_grid(chart);
  draw_key(session.curves, chart.area.min + ImVec2(px(14), px(16)));
  if (chart.is_empty()) return;
  for (const Curve& curve : session.curves) draw_curve(chart, curve);
  if (session.a && !session.a->settings.inspects)
    mark_setting(chart, session.curves, session.a->settings, "A: ", -1);
  if (!session.is_inspecting())
    mark_setting(chart, session.curves, session.b.settings, session.a ? "B: " : "", 1);
  follow_picks(session, chart);
}

}  // namespace wavebrook::ui
