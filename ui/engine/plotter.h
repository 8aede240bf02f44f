// Works out the points that the timeline plots for B or for A.
#pragma once

#include "ui/engine/composer.h"

namespace wavebrook::preview {

// The points are numbered as B's frames.
struct PlotUpdate {
  bool starts_anew = false;  // If so, earlier points no longer hold.
  std::vector<FramePoint> points;
};

class Plotter {
 public:
  // What is new, now that `painted` is on show.
  PlotUpdate plot(Role role, const Lanes& lanes, const Painted& painted);

 private:
  // All that the points depend on. An index changes the sizes that are known, and the frames'
  // times.
  struct Grounds {
    std::string lane, reference;
    std::array<bool, kRoles> is_indexed{};
    Rational rate_of_b;

    bool operator==(const Grounds&) const = default;
  };

  Grounds grounds_;
};

}  // namespace wavebrook::preview
