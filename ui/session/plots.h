// The bytes and the quality of each frame that is known, for B and for A.
#pragma once

#include <map>

#include "ui/engine/engine.h"

namespace wavebrook::ui {

using Points = std::map<int64_t, preview::FramePoint>;

struct Plots {
  void take(preview::Role role, const preview::PlotUpdate& update);
  // With more columns if A has points.
  std::string csv() const;

  std::array<Points, 2> points;  // By role.
};

}  // namespace wavebrook::ui
