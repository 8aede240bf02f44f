// A plotter works out the points that the timeline plots for B or for A.
#pragma once

#include "ui/engine/composer.h"

namespace wavebrook::preview {

// The points are numbered as B's frames.
struct PlotUpdate {
  bool starts_anew = false;  // Starting anew drops all earlier points.
  std::vector<FramePoint> points;
};

class Plotter {
 public:
  // Gives the points that are new, now that `painted` is on show.
  PlotUpdate plot(Role role, const Lanes& lanes, const Painted& painted);

 private:
  // The points are dropped when this key changes. A finished index changes it, as it corrects sizes
  // and times.
  struct PlotKey {
    std::string lane, reference;
    std::array<bool, kRoles> is_indexed{};
    Rational rate_of_b;

    bool operator==(const PlotKey&) const = default;
  };

  PlotKey key_;
};

}  // namespace wavebrook::preview
