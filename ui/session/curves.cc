#include "ui/session/curves.h"

#include <cmath>

namespace wavebrook::ui {
namespace {

std::span<const int> rates_of(const ProfileOptions& coding) {
  return coding.is_dirac() ? preview::kUsualDiracIndices : preview::kUsualRatios;
}

SideSettings without_rate(SideSettings settings) {
  settings.coding.set_rate(kRatio);
  settings.coding.max_rate = settings.coding.buffer = std::nullopt;
  return settings;
}

Result<Curve> curve_for(const Subject& subject, const SideSettings& settings) {
  Curve curve{without_rate(settings)};
  curve.order.key = fmt::format("curve {} {}", subject.opening, curve.settings.spelling());
  for (const int rate : rates_of(settings.coding)) {
    SideSettings tried = curve.settings;
    tried.coding.set_rate(curve.mode(), rate);
    const EncodeRequest request = WB_TRY(tried.request(subject.input));
    curve.order.requests.push_back(request);
  }
  return curve;
}

}  // namespace

std::vector<Curve::Point> Curve::points() const {
  std::vector<Point> measured;
  for (size_t i = 0; i < answer.sweep.estimates.size(); ++i) {
    const preview::Estimate& estimate = answer.sweep.estimates[i];
    if (estimate.frames == 0 || estimate.quality.is_exact()) continue;
    measured.push_back({static_cast<double>(rates_of(settings.coding)[i]), estimate.bitrate / 1e6,
                        estimate.quality.psnr(), static_cast<double>(estimate.bytes),
                        estimate.quality.ssim()});
  }
  return measured;
}

std::optional<Curve::Point> Curve::point_of(const SideSettings& other) const {
  const RateMode its_mode = other.coding.rate_mode();
  if (its_mode != mode() && its_mode != kBitrate) return std::nullopt;
  if (without_rate(other).description(false) != settings.description(false)) return std::nullopt;
  const auto value_of = [&](const Point& point) {
    return its_mode == kBitrate ? point.megabits : point.rate;
  };
  const std::vector<Point> known = points();
  for (size_t i = 1; i < known.size(); ++i) {
    const double start = value_of(known[i - 1]);
    const double share =
        std::log(other.coding.rate() / start) / std::log(value_of(known[i]) / start);
    if (share >= 0 && share <= 1) return between(known[i - 1], known[i], share);
  }
  return std::nullopt;
}

Curve::Point between(const Curve::Point& a, const Curve::Point& b, double share) {
  const auto geometric = [&](double from, double to) { return from * std::pow(to / from, share); };
  return {geometric(a.rate, b.rate), geometric(a.megabits, b.megabits),
          std::lerp(a.psnr, b.psnr, share), geometric(a.bytes, b.bytes),
          a.ssim && b.ssim ? std::optional(std::lerp(*a.ssim, *b.ssim, share)) : std::nullopt};
}

std::vector<Curve> curves_for(const Subject& subject, const std::optional<SideSettings>& pinned) {
  std::vector<Curve> curves;
  const auto add = [&](const SideSettings& settings, bool is_pinned) {
    Result<Curve> curve = curve_for(subject, settings);
    if (!curve.ok()) return;
    for (const Curve& other : curves) {
      if (other.order.key == curve.value().order.key) return;
    }
    curves.push_back(std::move(curve).value());
    curves.back().is_pinned = is_pinned;
  };
  SideSettings settings = subject.settings;
  for (int profile = 0; profile < std::ssize(kProfileChoices); ++profile) {
    settings.coding = subject.settings.coding_of(profile);
    add(settings, false);
  }
  if (pinned) {
    settings.coding = pinned->coding;
    settings.filters = pinned->filters;
    add(settings, true);
  }
  // Dirac takes far longer, so it comes last.
  std::stable_partition(curves.begin(), curves.end(),
                        [](const Curve& curve) { return !curve.settings.coding.is_dirac(); });
  return curves;
}

}  // namespace wavebrook::ui
