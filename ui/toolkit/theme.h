// The viewer's colours, fonts and sizes are defined here.
#pragma once

#include <imgui.h>

#include "kernels/runtime/status.h"

namespace wavebrook::ui {

constexpr ImU32 rgb(uint32_t hex, int alpha = 255) {
  return IM_COL32(hex >> 16, hex >> 8 & 255, hex & 255, alpha);
}
constexpr ImU32 with_alpha(ImU32 colour, int alpha) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(alpha) << IM_COL32_A_SHIFT;
}

inline constexpr ImU32 kBackdrop = rgb(0x0E1013);
inline constexpr ImU32 kPanel = rgb(0x191C21);
inline constexpr ImU32 kControl = rgb(0x272B33);
inline constexpr ImU32 kHovered = rgb(0x353B46);
inline constexpr ImU32 kText = rgb(0xE6E9EE);
inline constexpr ImU32 kFaint = rgb(0x929AA8);
inline constexpr ImU32 kAccent = rgb(0x1F6FD6);
inline constexpr ImU32 kBright = rgb(0x5AA9FF);
inline constexpr ImU32 kAmber = rgb(0xF5B841);
inline constexpr ImU32 kGreen = rgb(0x4CD0A0);
inline constexpr ImU32 kViolet = rgb(0xC79BFF);  // Violet always stands for A.
inline constexpr ImU32 kRed = rgb(0xF2706B);

// The theme must be applied once, before the first drawing. The framebuffer has up to `density`
// pixels for each of the window's.
Status apply_theme(float scale, float density);

// Converts a length at the usual density to pixels of this screen.
float px(float length);
ImFont* heading_font();
ImFont* small_font();

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float factor) { return {a.x * factor, a.y * factor}; }

struct Rect {
  ImVec2 min, max;

  ImVec2 size() const { return max - min; }
  ImVec2 centre() const { return (min + max) * 0.5F; }
  bool contains(ImVec2 point) const {
    return point.x >= min.x && point.y >= min.y && point.x < max.x && point.y < max.y;
  }
};

}  // namespace wavebrook::ui
