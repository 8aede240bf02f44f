// The few controls that Dear ImGui lacks.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/runtime/status.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {

// A fixed region of the window, for as long as it lives.
class Panel : Immovable {
 public:
  Panel(const char* name, Rect place, ImU32 colour = kPanel, bool scrolls = false);
  ~Panel() { ImGui::End(); }
};

// A modal window in the middle, for as long as it lives.
class Dialog : Immovable {
 public:
  Dialog(const char* title, float width);
  ~Dialog() { ImGui::EndPopup(); }
};

// Greys out the controls that are made while it lives.
class Disabled : Immovable {
 public:
  explicit Disabled(bool is_disabled) { ImGui::BeginDisabled(is_disabled); }
  ~Disabled() { ImGui::EndDisabled(); }
};

void text(const std::string& line, ImU32 colour = kText);
void wrapped_text(const std::string& line, ImU32 colour = kText);
// In the middle of the panel's width.
void centred(const std::string& line, ImU32 colour);
void heading(const char* title);
// Starts a section of the sidebar, with a remark at its right.
void start_section(const char* title, const std::string& remark);
// For the latest control.
void hint(const char* line);
// A button that is lit while `is_on`.
bool lit_button(const char* label, bool is_on, float width = 0);
// One of several, side by side. Says whether `chosen` has changed.
bool segments(std::span<const char* const> labels, int& chosen, float width = 0);
// A list that drops down, with a small arrow. If it says so, the list is open and must be ended.
bool begin_list(const char* id, const char* chosen);
// Such a list of `labels`. Says whether `chosen` has changed.
bool choice(const char* id, const std::vector<std::string>& labels, int& chosen,
            const std::function<bool(int)>& is_offered = {});
// The same in a row of its own, after its name.
bool choice_row(const char* name, const std::vector<std::string>& labels, int& chosen,
                const std::function<bool(int)>& is_offered = {});
// A row with a slider for a whole number. With a step of 2 it stays odd or even, as `least` is.
void number_row(const char* name, int& value, int least, int most, int step = 1);
// A slider that fills up to its value.
bool slider(const char* id, float& value, float least, float most, const char* format,
            bool is_logarithmic);
// Starts a row with a name on the left. The next control fills the rest.
void row_label(const char* name);

// Small text. `anchor` says which point of it lies at `at`, from (0, 0) to (1, 1). Gives its width.
float caption(ImVec2 at, ImVec2 anchor, const std::string& line, ImU32 colour = kFaint);
// The same, on a dark ground that stands out from any picture.
void pill(ImVec2 at, ImVec2 anchor, const std::string& line);

struct Swatch {
  ImU32 colour;
  std::string meaning;
};
// In a row from the middle of its left edge.
void draw_swatches(ImVec2 at, std::span<const Swatch> swatches);
float width_of(std::span<const Swatch> swatches);

struct Figure {
  std::string value, name;
  ImU32 colour = kText;
};
// Side by side, each this wide and with its name below it.
void draw_figures(std::span<const Figure> figures, float width);

// The line, or as much of it as fits this width, with an ellipsis.
std::string shortened(const std::string& line, float width);

// Such as "12.3 kB".
std::string size_text(double bytes);

}  // namespace wavebrook::ui
