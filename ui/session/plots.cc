#include "ui/session/plots.h"

namespace wavebrook::ui {
namespace {

std::string cells_of(const preview::FramePoint& point) {
  const std::optional<double> ssim = point.quality ? point.quality->ssim() : std::nullopt;
  return fmt::format("{},{},{},{}", point.type, point.bytes,
                     point.quality ? fmt::format("{:.3f}", point.quality->psnr()) : "",
                     ssim ? fmt::format("{:.6f}", *ssim) : "");
}

}  // namespace

void Plots::take(preview::Role role, const preview::PlotUpdate& update) {
  constexpr size_t kMaxPoints = 1'000'000;
  Points& known = points.at(role);
  if (update.starts_anew) known.clear();
  for (const preview::FramePoint& point : update.points)
    known.insert_or_assign(known.end(), point.number, point);
  while (known.size() > kMaxPoints) known.erase(known.begin());
}

std::string Plots::csv() const {
  const Points& of_a = points[preview::kA];
  std::string table = fmt::format("frame,type,bytes,psnr,ssim{}\n",
                                  of_a.empty() ? "" : ",a_type,a_bytes,a_psnr,a_ssim");
  for (const auto& [number, point] : points[preview::kB]) {
    table += fmt::format("{},{}", number, cells_of(point));
    if (!of_a.empty()) table += "," + (of_a.contains(number) ? cells_of(of_a.at(number)) : ",,,");
    table += '\n';
  }
  return table;
}

}  // namespace wavebrook::ui
