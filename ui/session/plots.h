// Plots holds the bytes and the quality of each known frame of B and of A.
#pragma once

#include <map>

#include "ui/engine/engine.h"

namespace wavebrook::ui {

using Points = std::map<int64_t, preview::FramePoint>;

struct Plots {
  void take(preview::Role role, const preview::PlotUpdate& update);
  // The table has columns for A only if A has points.
  std::string csv() const;

  std::array<Points, 2> points;  // The index is a role.
};

}  // namespace wavebrook::ui
