// Overlays draw what the codec did over the picture.
#pragma once

#include "ui/canvas/placement.h"
#include "ui/session/look.h"

namespace wavebrook::ui {

// A block's reference bits are the index of its colour.
inline constexpr ImU32 kModeColours[] = {kRed, kAmber, kBright, kGreen};

// The heat scale runs from dark blue through green to yellow, so it needs no colour vision.
ImU32 heat(float share);

// Shades holds the values by which the look shades the areas, and their range.
struct Shades {
  Shades(const preview::AreaMap& areas, const Look& look);

  const std::vector<int>& values;
  int min = INT32_MAX, max = 0;
};

// Gives null unless the frame is an inter picture of Dirac.
const dirac::Coding* motion_of(const preview::PreviewFrame& frame);

void draw_overlays(const preview::Pane& pane, const Look& look, const Placement& placement);

}  // namespace wavebrook::ui
