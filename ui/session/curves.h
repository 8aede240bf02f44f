// Rate-distortion curves: what each profile, and any pinned setting, gives over a range of rates.
#pragma once

#include "ui/engine/estimator.h"
#include "ui/session/settings.h"

namespace wavebrook::ui {

struct Curve {
  struct Point {
    double rate;  // The ratio or the index.
    double megabits, psnr, bytes;
    std::optional<double> ssim;
  };

  RateMode mode() const { return settings.coding.is_dirac() ? kIndex : kRatio; }
  // Those that are measured so far and are not exact, from the largest to the smallest.
  std::vector<Point> points() const;
  // Where these settings lie on it, if they differ from its own only in their rate.
  std::optional<Point> point_of(const Settings& other) const;

  Settings settings;
  bool is_pinned = false;
  preview::Estimator::Order order;
  preview::Estimator::Answer answer;
};

// `share` is from 0 to 1.
Curve::Point between(const Curve::Point& a, const Curve::Point& b, double share);

// Their orders still lack the device. A profile that refuses the settings has none.
std::vector<Curve> curves_for(const Subject& subject, const std::optional<Settings>& pinned);

}  // namespace wavebrook::ui
