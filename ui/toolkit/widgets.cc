#include "ui/toolkit/widgets.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wavebrook::ui {
namespace {

constexpr float kSwatchStep = 14;
constexpr float kSwatchGap = 12;

std::string group_name, control_names;

float small_font_size() {
#if IMGUI_VERSION_NUM >= 19200
  return small_font()->LegacySize;
#else
  return small_font()->FontSize * small_font()->Scale;
#endif
}

ImVec2 caption_size(const std::string& line) {
  return small_font()->CalcTextSizeA(small_font_size(), FLT_MAX, 0, line.c_str());
}

ImVec2 corner_of(ImVec2 at, ImVec2 anchor, ImVec2 size) {
  return {std::round(at.x - anchor.x * size.x), std::round(at.y - anchor.y * size.y)};
}

}  // namespace

Panel::Panel(const char* name, Rect place, ImU32 colour, bool scrolls) {
  ImGuiWindowFlags flags = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                           ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus;
  if (!scrolls) flags |= ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;
  ImGui::SetNextWindowPos(place.min);
  ImGui::SetNextWindowSize(place.size());
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colour);
  ImGui::Begin(name, nullptr, flags);
  ImGui::PopStyleColor();
}

Dialog::Dialog(const char* title, float width) {
  ImGui::OpenPopup(title);
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({px(width), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
  ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  heading(title);
}

Group::Group(const std::string& name) {
  ImGui::PushID(name.c_str());
  group_name = name + "/";
}

Group::~Group() {
  ImGui::PopID();
  group_name.clear();
}

void name_control(std::string_view label) {
  if (!ImGui::IsItemVisible()) return;
  const ImVec2 corner = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
  control_names += fmt::format("{:.0f} {:.0f} {:.0f} {:.0f} {}{}\n", corner.x, corner.y, size.x,
                               size.y, group_name, label.substr(label.rfind('#') + 1));
}

std::string take_control_names() { return std::exchange(control_names, {}); }

void fill_rect(ImVec2 min, ImVec2 max, ImU32 colour, float rounding) {
  draw_list().AddRectFilled(min, max, colour, rounding);
}

void text(const std::string& line, ImU32 colour) {
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextUnformatted(line.c_str());
  ImGui::PopStyleColor();
}

void wrapped_text(const std::string& line, ImU32 colour) {
  ImGui::PushTextWrapPos();
  text(line, colour);
  ImGui::PopTextWrapPos();
}

void centred_text(const std::string& line, ImU32 colour) {
  const float width = std::min(ImGui::CalcTextSize(line.c_str()).x + 1, px(640));
  ImGui::SetCursorPosX((ImGui::GetWindowWidth() - width) / 2);
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + width);
  text(line, colour);
  ImGui::PopTextWrapPos();
}

void heading(const std::string& title) {
  ImGui::PushFont(heading_font());
  ImGui::AlignTextToFramePadding();
  text(title);
  ImGui::PopFont();
}

void start_section(const char* title, const std::string& remark) {
  if (ImGui::GetCursorPosY() > ImGui::GetStyle().WindowPadding.y) ImGui::Separator();
  heading(title);
  const float middle = (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2;
  caption({ImGui::GetWindowPos().x + ImGui::GetContentRegionMax().x, middle}, {1, 0.5F}, remark);
}

void hint(const std::string& line) {
  if (ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
    ImGui::SetTooltip("%s", line.c_str());
}

bool lit_button(const char* label, bool is_lit, float width) {
  ImGui::PushStyleColor(ImGuiCol_Button, is_lit ? kAccent : kControl);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, is_lit ? rgb(0x3583E8) : kHovered);
  const bool is_pressed = ImGui::Button(label, {width, 0});
  name_control(label);
  ImGui::PopStyleColor(2);
  return is_pressed;
}

bool begin_list(const char* id, const char* chosen) {
  ImDrawList& list = draw_list();  // An open list is a window with a draw list of its own.
  const float height = ImGui::GetFrameHeight();
  const ImVec2 centre =
      ImGui::GetCursorScreenPos() + ImVec2(ImGui::CalcItemWidth() - height / 2, height / 2);
  const bool is_open =
      ImGui::BeginCombo(id, chosen, ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
  if (!is_open) name_control(id);
  const ImVec2 chevron[] = {centre + ImVec2(-px(4), -px(2)), centre + ImVec2(0, px(2)),
                            centre + ImVec2(px(4), -px(2))};
  list.AddPolyline(chevron, 3, ImGui::GetColorU32(ImGuiCol_TextDisabled), 0, px(1.5F));
  return is_open;
}

bool list_entry(const std::string& label, bool is_chosen) {
  const bool is_pressed = ImGui::Selectable(label.c_str(), is_chosen);
  name_control(label);
  return is_pressed;
}

bool choice(const char* id, const std::vector<std::string>& labels, int& chosen,
            const std::function<bool(int)>& is_offered) {
  const int before = chosen;
  if (!begin_list(fmt::format("##{}", id).c_str(), labels[chosen].c_str())) return false;
  for (int i = 0; i < std::ssize(labels); ++i) {
    if (is_offered && !is_offered(i)) continue;
    if (list_entry(labels[i], i == before)) chosen = i;
  }
  ImGui::EndCombo();
  return chosen != before;
}

bool choice_row(const char* name, const std::vector<std::string>& labels, int& chosen,
                const std::function<bool(int)>& is_offered) {
  row_label(name);
  return choice(name, labels, chosen, is_offered);
}

void number_row(const char* name, int& value, int min, int max, int step) {
  row_label(name);
  auto shown = static_cast<float>(std::clamp(value, min, max));
  slider(fmt::format("##{}", name).c_str(), shown, min, max, "%.0f", false);
  value = min + (static_cast<int>(std::lround(shown)) - min) / step * step;
}

bool slider(const char* id, float& value, float min, float max, const char* format,
            bool is_logarithmic) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::CalcItemWidth(), ImGui::GetFrameHeight());
  const float share =
      is_logarithmic ? std::log(value / min) / std::log(max / min) : (value - min) / (max - min);
  const ImVec2 filled(std::lerp(px(8), size.x, std::clamp(share, 0.0F, 1.0F)), size.y);
  fill_rect(corner, corner + size, ImGui::GetColorU32(ImGuiCol_FrameBg), px(5));
  fill_rect(corner, corner + filled, ImGui::GetColorU32(with_alpha(kAccent, 150)), px(5));
  for (const ImGuiCol unseen : {ImGuiCol_FrameBg, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive})
    ImGui::PushStyleColor(unseen, 0U);
  for (const ImGuiCol sheen : {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive})
    ImGui::PushStyleColor(sheen, rgb(0xFFFFFF, 18));
  const bool has_changed = ImGui::SliderFloat(
      id, &value, min, max, format,
      ImGuiSliderFlags_AlwaysClamp | (is_logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
  name_control(id);
  ImGui::PopStyleColor(5);
  return has_changed;
}

void row_label(const char* name) {
  ImGui::AlignTextToFramePadding();
  text(name, kFaint);
  ImGui::SameLine(px(92));
  ImGui::SetNextItemWidth(-FLT_MIN);
}

float caption(ImVec2 at, ImVec2 anchor, const std::string& line, ImU32 colour) {
  const ImVec2 size = caption_size(line);
  draw_list().AddText(small_font(), small_font_size(), corner_of(at, anchor, size), colour,
                      line.c_str());
  return size.x;
}

void pill(ImVec2 at, ImVec2 anchor, const std::string& line) {
  const ImVec2 padding(px(8), px(4));
  const ImVec2 size = caption_size(line) + padding * 2;
  const ImVec2 corner = corner_of(at, anchor, size);
  fill_rect(corner, corner + size, with_alpha(kBackdrop, 215), px(5));
  caption(corner + padding, {0, 0}, line, kText);
}

void draw_swatches(ImVec2 middle_left, const std::vector<Swatch>& swatches) {
  ImVec2 at = middle_left;
  for (const Swatch& swatch : swatches) {
    fill_rect(at - ImVec2(0, px(5)), at + ImVec2(px(10), px(5)), swatch.colour, px(2));
    at.x += px(kSwatchStep);
    at.x += caption(at, {0, 0.5F}, swatch.meaning, kText) + px(kSwatchGap);
  }
}

float width_of(const std::vector<Swatch>& swatches) {
  float width = -px(kSwatchGap);
  for (const Swatch& swatch : swatches)
    width += px(kSwatchStep + kSwatchGap) + caption_size(swatch.meaning).x;
  return width;
}

void draw_figures(std::span<const Figure> figures, float width_of_each) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  for (size_t i = 0; i < figures.size(); ++i) {
    const ImVec2 at = corner + ImVec2(std::round(width_of_each * i), 0);
    draw_list().AddText(at, figures[i].colour, figures[i].value.c_str());
    caption(at + ImVec2(0, px(18)), {0, 0}, figures[i].name);
  }
  ImGui::Dummy({0, px(36)});
}

std::string shortened(const std::string& line, float width) {
  const char* rest = nullptr;
  ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), width - px(16), 0, line.c_str(), nullptr,
                                  &rest);
  return *rest == '\0' ? line : line.substr(0, rest - line.c_str()) + "…";
}

std::string size_text(double bytes) {
  if (bytes < 1e3) return fmt::format("{:.0f} B", bytes);
  if (bytes < 1e6) return fmt::format("{:.1f} kB", bytes / 1e3);
  if (bytes < 1e9) return fmt::format("{:.2f} MB", bytes / 1e6);
  return fmt::format("{:.2f} GB", bytes / 1e9);
}

}  // namespace wavebrook::ui
