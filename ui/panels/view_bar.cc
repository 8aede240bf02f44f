#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

// Pressing the one that is lit turns it off.
template <class Choice>
void toggle_button(const char* label, const char* explanation, Choice choice, Choice& chosen) {
  if (lit_button(label, chosen == choice)) chosen = chosen == choice ? Choice() : choice;
  hint(explanation);
  ImGui::SameLine(0, px(2));
}

void group_label(const char* name) {
  ImGui::SameLine(0, px(16));
  text(name, kFaint);
  ImGui::SameLine();
}

}  // namespace

void draw_view_bar(Look& look, Rect place) {
  const Panel panel("views", place);
  ImGui::SetCursorPosY((place.size().y - ImGui::GetFrameHeight()) / 2);
  if (int view = static_cast<int>(look.view); segments(kViewNames, view))
    look.view = static_cast<View>(view);
  group_label("Compare");
  toggle_button("Wipe", "The source, left of a line that you drag (W)", Comparison::kWipe,
                look.comparison);
  toggle_button("Pair", "Side by side with the source (S)", Comparison::kSideBySide,
                look.comparison);
  group_label("Overlay");
  toggle_button("Motion", "Dirac's motion vectors (M)", true, look.shows_motion);
  toggle_button("Blocks", "Dirac's block splits and modes (B)", Shading::kBlocks, look.shading);
  toggle_button("Bytes", "The bytes of each VC-2 slice (Y)", Shading::kBytes, look.shading);
  toggle_button("Quantiser", "The quantiser index of each VC-2 slice (Q)", Shading::kQuantiser,
                look.shading);
  ImGui::NewLine();
}

}  // namespace wavebrook::ui
