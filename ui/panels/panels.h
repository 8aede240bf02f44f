// The panels that hold no state of their own. Each fills its place.
#pragma once

#include "ui/session/session.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {

void draw_view_bar(Look& look, Rect place);
void draw_timeline(Session& session, Rect place);
void draw_sidebar(Session& session, Rect place);

// Progress, messages, problems and notes. It grows for a long message.
void draw_status(Session& session, Rect place);
float status_height(const Session& session, float width);

// Within the present panel.
void draw_curves(Session& session, Rect place);
// Within the sidebar.
void draw_settings(Session& session);
void draw_study_settings(Session& session);
void draw_backend(Session& session);
// Within the export's dialog.
void draw_export_estimate(const Session& session);

// In words, as a lone I reads as a 1.
inline const char* picture_kind(std::string_view type) {
  return type == "I" ? "Intra picture" : type == "P" ? "Predicted picture" : "Bi-predicted picture";
}

}  // namespace wavebrook::ui
