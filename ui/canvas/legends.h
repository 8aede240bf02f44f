// The words that go with a picture: its name, what its overlays mean, and the values at a point.
#pragma once

#include "ui/canvas/placement.h"
#include "ui/session/session.h"

namespace wavebrook::ui {

// Whether it shows the frame before coding, for want of the coded one.
inline bool is_waiting(const preview::Pane& pane) {
  return needs_coding(pane.style.view) && pane.frame->reach != preview::Reach::kCoded;
}

std::string label_of(const preview::Pane& pane, const Names& names);
// Upwards from their bottom right corner.
void draw_legends(const preview::Pane& pane, const Look& look, const Names& names, ImVec2 corner);
// `at` is in samples. Empty outside the picture.
Result<std::string> values_at(Stream& stream, const preview::Pane& pane, const Look& look,
                              ImVec2 at);

}  // namespace wavebrook::ui
