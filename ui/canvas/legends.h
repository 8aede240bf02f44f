// Legends name a picture, explain its overlays, and give the values at a point.
#pragma once

#include "ui/canvas/placement.h"
#include "ui/session/session.h"

namespace wavebrook::ui {

// A pane that waits for its coded frame shows the uncoded one meanwhile.
inline bool is_waiting(const preview::Pane& pane) {
  return needs_coding(pane.style.view) && pane.frame->reach != preview::Reach::kCoded;
}

std::string label_of(const preview::Pane& pane, const RoleNames& names);
// The legends are stacked upwards, and `corner` is the bottom right of the first.
void draw_legends(const preview::Pane& pane, const Look& look, const RoleNames& names,
                  ImVec2 corner);
// `at` is in samples. Outside the picture the text is empty.
Result<std::string> values_at(Stream& stream, const preview::Pane& pane, const Look& look,
                              ImVec2 at);

}  // namespace wavebrook::ui
