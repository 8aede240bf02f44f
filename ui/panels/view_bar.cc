#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

template <class Choice>
void toggle_button(const char* label, const char* explanation, Choice choice, Choice& chosen) {
  if (lit_button(label, chosen == choice)) toggle(chosen, choice);
  hint(explanation);
  ImGui::SameLine(0, px(2));
}

void draw_shading(Look& look) {
  ImGui::SetNextItemWidth(px(116));
  int shading = static_cast<int>(look.shading);
  choice("shading", {"No shading", "Blocks", "Bytes", "Quantiser"}, shading);
  look.shading = static_cast<Shading>(shading);
  hint("Shade Dirac's blocks (B), the size of each area (Y), or its quantiser (Q)");
}

void draw_plane(Look& look) {
  ImGui::SetNextItemWidth(px(108));
  int entry = look.plane.value_or(-1) + 1;
  choice("plane", {"All planes", "Y plane", "Cb plane", "Cr plane"}, entry);
  look.plane = entry > 0 ? std::optional(entry - 1) : std::nullopt;
  hint("Show one plane alone (P)");
}

}  // namespace

void draw_clip_title(const std::string& name, const std::optional<preview::ClipFacts>& clip,
                     Rect room) {
  ImGui::PushClipRect(room.min, room.max, true);
  heading(name);
  if (clip) {
    ImGui::SameLine(0, px(12));
    text(describe(*clip), kFaint);
  }
  ImGui::PopClipRect();
}

void draw_view_bar(Look& look, Rect place) {
  const Panel panel("views", place);
  ImGui::SetCursorPosY((place.size().y - ImGui::GetFrameHeight()) / 2);
  segments(kViewNames, look.view);
  const Disabled without_picture(look.view == View::kCurve);
  ImGui::SameLine(0, px(18));
  toggle_button("Wipe", "A or the source, left of a line that you drag (W)", Comparison::kWipe,
                look.comparison);
  toggle_button("Pair", "Side by side with A or the source (S)", Comparison::kSideBySide,
                look.comparison);
  toggle_button("Flicker", "In turns with A or the source (K)", Comparison::kFlicker,
                look.comparison);
  const Disabled without_overlays(look.studies());
  ImGui::SameLine(0, px(18));
  toggle_button("Motion", "Dirac's own motion vectors, or a search in any other video (M)", true,
                look.shows_motion);
  draw_shading(look);
  ImGui::SameLine(0, px(18));
  draw_plane(look);
}

}  // namespace wavebrook::ui
