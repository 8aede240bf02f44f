// What the codec did, drawn over the picture.
#pragma once

#include "ui/canvas/placement.h"
#include "ui/session/look.h"

namespace wavebrook::ui {

// By a block's reference bits.
inline constexpr ImU32 kModeColours[] = {kRed, kAmber, kBright, kGreen};

// From dark blue through green to yellow, and so also readable without colour vision.
ImU32 heat(float share);

// The values that the look shades the areas by, and their least and most.
struct Shades {
  Shades(const preview::AreaMap& areas, const Look& look);

  const std::vector<int>& values;
  int least = INT32_MAX, most = 0;
};

// Null unless it is an inter picture of Dirac.
const dirac::Coding* motion_of(const preview::PreviewFrame& frame);

void draw_overlays(const preview::Pane& pane, const Look& look, const Placement& placement);

}  // namespace wavebrook::ui
