// A rate-distortion curve shows what a profile, or the pinned setting, gives over a range of rates.
#pragma once

#include "ui/engine/estimator.h"
#include "ui/session/settings.h"

namespace wavebrook::ui {

struct Curve {
  struct Point {
    double rate;  // The rate is a ratio or a quantiser index, as mode() says.
    double megabits, psnr, bytes;
    std::optional<double> ssim;
  };

  RateMode mode() const { return settings.coding.is_dirac() ? kIndex : kRatio; }
  // Gives the points that are measured so far and are not exact, from the highest bit rate down.
  std::vector<Point> points() const;
  // Finds where `other` lies on the curve, if only its rate differs from the curve's settings.
  std::optional<Point> point_of(const SideSettings& other) const;

  SideSettings settings;
  bool is_pinned = false;
  preview::Estimator::Order order;
  preview::Estimator::Answer answer;
};

// Interpolates from `a`, at a share of 0, to `b`, at a share of 1.
Curve::Point between(const Curve::Point& a, const Curve::Point& b, double share);

// A profile that refuses the settings gets no curve. The caller must set each order's device.
std::vector<Curve> curves_for(const Subject& subject, const std::optional<SideSettings>& pinned);

}  // namespace wavebrook::ui
