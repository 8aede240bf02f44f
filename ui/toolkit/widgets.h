// These are the few controls that Dear ImGui lacks.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/runtime/status.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {

// Controls that are made while a Panel lives go into its fixed region of the window.
class Panel : Immovable {
 public:
  Panel(const char* name, Rect place, ImU32 colour = kPanel, bool scrolls = false);
  ~Panel() { ImGui::End(); }
};

// Controls that are made while a Dialog lives go into a modal window.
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

// Controls that are made while a Group lives may have the labels of others. Their names start with
// its own.
class Group : Immovable {
 public:
  explicit Group(const std::string& name);
  ~Group();
};

// Names the latest control, so that a script can find it. The controls of this file have their
// labels as names.
void name_control(std::string_view label);
// Gives a line for each control that has been named since the last call: left, top, width, height
// and name.
std::string take_control_names();

inline ImDrawList& draw_list() { return *ImGui::GetWindowDrawList(); }
void fill_rect(ImVec2 min, ImVec2 max, ImU32 colour, float rounding = 0);

void text(const std::string& line, ImU32 colour = kText);
void wrapped_text(const std::string& line, ImU32 colour = kText);
void centred_text(const std::string& line, ImU32 colour);
void heading(const std::string& title);
void start_section(const char* title, const std::string& remark);
// Gives the latest control a tooltip.
void hint(const std::string& line);
// Starts a row with a name on the left. The next control fills the rest.
void row_label(const char* name);

bool lit_button(const char* label, bool is_lit, float width = 0);
// Says whether the drop-down list is open, in which case ImGui::EndCombo must end it.
bool begin_list(const char* id, const char* chosen);
bool list_entry(const std::string& label, bool is_chosen = false);
bool slider(const char* id, float& value, float min, float max, const char* format,
            bool is_logarithmic);
// With a step of 2 the value stays odd or even, as `min` is.
void number_row(const char* name, int& value, int min, int max, int step = 1);

// Draws a button for each value of an int, a bool or an enumeration. Says whether it has changed.
template <class Choice>
bool segments(std::span<const char* const> labels, Choice& chosen, float width = 0) {
  const auto before = static_cast<int>(chosen);
  const auto count = static_cast<float>(labels.size());
  const float each = width > 0 ? (width - px(2) * (count - 1)) / count : 0;
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (i > 0) ImGui::SameLine(0, px(2));
    if (lit_button(labels[i], i == before, each)) chosen = static_cast<Choice>(i);
  }
  return static_cast<int>(chosen) != before;
}

// Draws a drop-down list of `labels`, and says whether `chosen` has changed.
bool choice(const char* id, const std::vector<std::string>& labels, int& chosen,
            const std::function<bool(int)>& is_offered = {});
bool choice_row(const char* name, const std::vector<std::string>& labels, int& chosen,
                const std::function<bool(int)>& is_offered = {});

// Draws small text and gives its width. Its point `anchor`, from (0, 0) to (1, 1), lies at `at`.
float caption(ImVec2 at, ImVec2 anchor, const std::string& line, ImU32 colour = kFaint);
// Draws a caption on a dark ground, which stands out from any picture.
void pill(ImVec2 at, ImVec2 anchor, const std::string& line);

struct Swatch {
  ImU32 colour;
  std::string meaning;
};
void draw_swatches(ImVec2 middle_left, const std::vector<Swatch>& swatches);
float width_of(const std::vector<Swatch>& swatches);

struct Figure {
  std::string value, name;
  ImU32 colour = kText;
};
void draw_figures(std::span<const Figure> figures, float width_of_each);

// Cuts a line that is wider than `width`, and ends it with an ellipsis.
std::string shortened(const std::string& line, float width);
// Gives a text such as "12.3 kB".
std::string size_text(double bytes);

}  // namespace wavebrook::ui
