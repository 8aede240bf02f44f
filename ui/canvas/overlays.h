// What the codec did, drawn over the picture.
#pragma once

#include "ui/canvas/placement.h"
#include "ui/session.h"

namespace wavebrook::ui {

void draw_overlays(const preview::Frame& frame, const Look& look, const Placement& placement);
// Upwards from their bottom right corner.
void draw_legends(const preview::Frame& frame, const Look& look, ImVec2 corner);
// Of the slice or block at a sample, if an overlay shows those.
std::string overlay_values_at(const preview::Frame& frame, const Look& look, int x, int y);

}  // namespace wavebrook::ui
