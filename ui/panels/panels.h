// The panels that hold no state of their own. Each fills its place.
#pragma once

#include "ui/session.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {

// In the order of View.
inline constexpr const char* kViewNames[] = {"Source", "Filtered", "Decoded", "Difference",
                                             "Subbands"};

void draw_view_bar(Look& look, Rect place);
void draw_timeline(Session& session, Rect place);
void draw_sidebar(Session& session, Rect place);
// Progress, messages and problems, over the top right of the place.
void draw_status(Session& session, Rect place);

// Within the sidebar.
void draw_settings(Session& session);

// A positive number of steps makes the picture better and larger.
void nudge_rate(app::CodingOptions& coding, int steps);

// In words, as a lone I reads as a 1.
inline const char* picture_kind(std::string_view type) {
  return type == "I" ? "Intra picture" : type == "P" ? "Predicted picture" : "Bi-predicted picture";
}

}  // namespace wavebrook::ui
