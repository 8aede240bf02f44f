#include "ui/toolkit/theme.h"

#include <fontconfig/fontconfig.h>

#include <cmath>
#include <memory>
#include <vector>

namespace wavebrook::ui {
namespace {

float screen_scale = 1;

// Fontconfig gives the nearest installed font where the named one is missing.
Status add_font(const char* name, float size, float density) {
  // The ranges hold Latin, Greek, Cyrillic, punctuation and arrows.
  static constexpr ImWchar kRanges[] = {0x20,   0x17F,  0x370,  0x4FF, 0x2010,
                                        0x2027, 0x2190, 0x2193, 0};
  using Pattern = std::unique_ptr<FcPattern, void (*)(FcPattern*)>;
  const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name)), FcPatternDestroy);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result = FcResultNoMatch;
  const Pattern found(FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  if (!found || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch)
    return failure("no font is installed");
  // From this version on, Dear ImGui follows the density itself.
  if (IMGUI_VERSION_NUM >= 19200) density = 1;
  ImFont* font = ImGui::GetIO().Fonts->AddFontFromFileTTF(
      reinterpret_cast<const char*>(file), std::round(px(size)) * density, nullptr, kRanges);
  font->Scale = 1 / density;
  return {};
}

void set_colours(ImGuiStyle& style) {
  const std::pair<ImU32, std::vector<ImGuiCol>> colours[] = {
      {kText, {ImGuiCol_Text, ImGuiCol_CheckMark}},
      {kFaint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive}},
      {kPanel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg}},
      {kControl, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator, ImGuiCol_Header}},
      {kHovered,
       {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
        ImGuiCol_HeaderHovered, ImGuiCol_Border, ImGuiCol_ScrollbarGrab}},
      {kAccent,
       {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_SliderGrab,
        ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram, ImGuiCol_TextSelectedBg}},
      {rgb(0, 150), {ImGuiCol_ModalWindowDimBg}}};
  for (const auto& [colour, uses] : colours) {
    for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
  }
}

}  // namespace

Status apply_theme(float scale, float density) {
  screen_scale = scale;
  ImGuiStyle& style = ImGui::GetStyle();
  set_colours(style);
  style.WindowPadding = {14, 10};
  style.FramePadding = {9, 5};
  style.ItemSpacing = {8, 6};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 5;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.DisabledAlpha = 0.4F;
  style.ScaleAllSizes(scale);
  WB_TRY(add_font("Inter,sans-serif:variable=false", 16, density));
  WB_TRY(add_font("Inter,sans-serif:semibold:variable=false", 16, density));
  return add_font("Inter,sans-serif:variable=false", 14, density);
}

float px(float length) { return length * screen_scale; }
ImFont* heading_font() { return ImGui::GetIO().Fonts->Fonts[1]; }
ImFont* small_font() { return ImGui::GetIO().Fonts->Fonts[2]; }

}  // namespace wavebrook::ui
