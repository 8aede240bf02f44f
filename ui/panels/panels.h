// These panels hold no state of their own.
#pragma once

#include "ui/session/session.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {

void draw_view_bar(Look& look, Rect place);
void draw_timeline(Session& session, Rect place);
void draw_sidebar(Session& session, Rect place);
void draw_status(Session& session, Rect place);
// The status panel grows to hold a long message.
float status_height(const Session& session, float width);

// The functions below draw into the panel or dialog that their caller has begun.
void draw_curves(Session& session, Rect place);
void draw_settings(Session& session);
void draw_filters(Session& session);
void draw_labels(Session& session);
void draw_export_settings(Session& session);
void draw_study_settings(Session& session);
void draw_backend(Session& session);
void draw_export_estimate(const Session& session);
void draw_clip_title(const std::string& name, const std::optional<preview::ClipFacts>& clip,
                     Rect room);

// A picture's type is spelt out, because a lone I reads as a 1.
inline const char* picture_kind(std::string_view type) {
  if (type == "I") return "Intra picture";
  return type == "P" ? "Predicted picture" : "Bi-predicted picture";
}

}  // namespace wavebrook::ui
