#include "ui/canvas/legends.h"

#include <fmt/ranges.h>

#include "ui/canvas/overlays.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

std::vector<Swatch> mode_swatches(const dirac::Coding& coding, bool has_all_modes) {
  const auto picture = [&](int r) {
    return fmt::format("From picture {}", coding.header.number + coding.header.references[r]);
  };
  const bool has_two = coding.header.reference_count == 2;
  std::vector<Swatch> swatches = {{kModeColours[1], picture(0)}};
  if (has_two) swatches.push_back({kModeColours[2], picture(1)});
  if (has_two && has_all_modes) swatches.push_back({kModeColours[3], "Both"});
  if (has_all_modes) swatches.push_back({kModeColours[0], "Intra"});
  return swatches;
}

// Gives the middle of the left edge of the ground, inside its padding.
ImVec2 draw_legend_ground(ImVec2 corner, float width) {
  const ImVec2 size(width + px(20), px(24));
  fill_rect(corner - size, corner, with_alpha(kBackdrop, 215), px(5));
  return {corner.x - size.x + px(10), corner.y - size.y / 2};
}

void draw_scale(ImVec2 corner, const preview::AreaMap& areas, const Look& look) {
  constexpr int kSteps = 32;
  const bool is_size = look.shading == Shading::kBytes;
  const char* size_title = areas.are_slices ? "Bytes per slice" : "Estimated bits";
  const int unit = is_size && areas.are_slices ? 8 : 1;
  const Shades shades(areas, look);
  const float bar = px(110);
  const ImVec2 start = draw_legend_ground(corner, px(300));
  const ImVec2 left = start + ImVec2(px(150), 0);
  caption(start, {0, 0.5F}, is_size ? size_title : "Quantiser index", kText);
  caption(left - ImVec2(px(6), 0), {1, 0.5F}, std::to_string(shades.min / unit));
  caption(left + ImVec2(bar + px(6), 0), {0, 0.5F}, std::to_string(shades.max / unit));
  for (int i = 0; i < kSteps; ++i) {
    fill_rect(left + ImVec2(bar * i / kSteps, -px(5)), left + ImVec2(bar * (i + 1) / kSteps, px(5)),
              heat(i / (kSteps - 1.0F)));
  }
}

const char* plane_name(const preview::PreviewFrame& frame, int plane) {
  constexpr const char* kNames[2][kComponents] = {{"Y", "Cb", "Cr"}, {"G", "B", "R"}};
  return kNames[frame.video.encoding() == kRgb][plane];
}

// Gives an empty text for a view that needs no explanation.
std::string explanation_of(const preview::Pane& pane, const Look& look, const RoleNames& names) {
  const preview::Style& style = pane.style;
  const std::string plane =
      fmt::format("{} plane", plane_name(*pane.frame, style.plane.value_or(0)));
  if (pane.bands)
    return fmt::format("Decoded {}, {} to depth {}. Grey is zero", plane,
                       name_of(pane.bands->transform.vertical), pane.bands->transform.depth);
  const StereoSettings& stereo = look.study.stereo;
  if (style.view == preview::View::kStereo)
    return fmt::format("Disparity from {} (blue, far) to {} (red, near). Black has no match",
                       stereo.min_disparity, stereo.min_disparity + stereo.disparities - 1);
  if (style.view != preview::View::kDifference) return style.plane ? plane : "";
  const char* what = "Decoded minus filtered";
  if (!names[preview::kOriginal].empty()) what = "Decoded minus the original";
  if (!names[preview::kA].empty()) what = "B minus A";
  return fmt::format("{}{}, times {}. Grey is zero", style.plane ? plane + ": " : "", what,
                     style.gain);
}

std::string band_value_at(const preview::Pane& pane, int x, int y) {
  const AnyPlane& values = pane.bands->values.view();
  x = x * values.size.width / pane.shape.size.width;
  y = y * values.size.height / pane.shape.size.height;
  for (const auto& [name, area, rms] : pane.bands->tiles) {
    if (x >= area.left && x < area.right && y >= area.top && y < area.bottom)
      return fmt::format("    {} at {}, {}: {}    RMS {:.1f}", name, x - area.left, y - area.top,
                         values.as<int32_t>().row(y)[x], rms);
  }
  return "";
}

std::string area_values_at(const preview::AreaMap& areas, int x, int y) {
  const int row = y * areas.grid.height / areas.covered.height;
  const int area = row * areas.grid.width + x * areas.grid.width / areas.covered.width;
  const int index = areas.indices[area], bits = areas.bits[area];
  if (areas.are_slices) return fmt::format("    Slice {} bytes, index {}", bits / 8, index);
  if (index == preview::AreaMap::kNoIndex)
    return fmt::format("    About {} bits, no coefficients", bits);
  return fmt::format("    About {} bits, index {}", bits, index);
}

std::string motion_values_at(const dirac::Coding& coding, int x, int y) {
  const BlockGrid& grid = coding.rules.grid;
  const Motion& motion =
      coding.blocks[y / grid.down.separation * grid.across.blocks + x / grid.across.separation];
  if (motion.references == 0) return "    Intra";
  if (motion.is_global) return "    Global motion";
  std::string line = "    Motion";
  const double unit = 1.0 / (1 << coding.rules.precision);
  for (const int r : {0, 1}) {
    if (motion.uses(r))
      line += fmt::format(" ({:g}, {:g})", unit * motion.vectors[r].x, unit * motion.vectors[r].y);
  }
  return line;
}

std::string overlay_values_at(const preview::Pane& pane, const Look& look, int x, int y) {
  if (look.shades_areas() && !pane.areas.bits.empty()) return area_values_at(pane.areas, x, y);
  if (pane.matches) {
    constexpr int kBlock = preview::Pane::kSearch.block;
    const BlockMatch match = pane.matches->view().as<BlockMatch>().row(y / kBlock)[x / kBlock];
    return fmt::format("    Motion ({}, {})", match.dx, match.dy);
  }
  const dirac::Coding* coding = motion_of(*pane.frame);
  const bool shows_blocks = look.shows_motion || look.shading == Shading::kBlocks;
  return coding != nullptr && shows_blocks ? motion_values_at(*coding, x, y) : "";
}

}  // namespace

std::string label_of(const preview::Pane& pane, const RoleNames& names) {
  if (pane.role == preview::kOriginal) return "Original: " + names[pane.role];
  std::string what =
      is_waiting(pane) ? "Not coded yet" : kViewNames[static_cast<int>(pane.style.view)];
  const bool has_a = !names[preview::kA].empty();
  if (!has_a && names[preview::kOriginal].empty()) return what;
  return role_prefix(pane.role, has_a) + names[pane.role] + (what == "Decoded" ? "" : " · " + what);
}

void draw_legends(const preview::Pane& pane, const Look& look, const RoleNames& names,
                  ImVec2 corner) {
  const auto next_corner = [&] { return std::exchange(corner, corner - ImVec2(0, px(28))); };
  const auto say = [&](const std::string& line) { pill(next_corner(), {1, 1}, line); };
  const auto show = [&](const std::vector<Swatch>& swatches) {
    draw_swatches(draw_legend_ground(next_corner(), width_of(swatches)), swatches);
  };
  const std::string explanation = explanation_of(pane, look, names);
  if (!explanation.empty()) say(explanation);
  if (!takes_overlays(pane.style.view)) return;
  if (pane.matches) show({{kModeColours[1], "Found in the frame before"}});
  const preview::CodingStats& stats = pane.frame->stats;
  const bool has_blocks = look.shading == Shading::kBlocks;
  if (stats.bytes == 0 && (has_blocks || look.shades_areas()))
    say("How this frame was coded is not known");
  if (stats.bytes == 0) return;
  if (look.shades_areas() && !pane.areas.bits.empty()) draw_scale(next_corner(), pane.areas, look);
  if (look.shading == Shading::kConcealed && !pane.areas.is_concealed.empty())
    show({{kRed, "Lost, and taken from the frame before"}});
  if (!stats.motion && has_blocks) say("Only Dirac has blocks");
  if (!stats.motion || (!look.shows_motion && !has_blocks)) return;
  const dirac::Coding* coding = motion_of(*pane.frame);
  if (coding == nullptr) return say("An intra picture has no motion");
  show(mode_swatches(*coding, has_blocks));
}

Result<std::string> values_at(Stream& stream, const preview::Pane& pane, const Look& look,
                              ImVec2 at) {
  const Size size = pane.shape.size;
  if (!Rect{{0, 0}, ImVec2(size.width, size.height)}.contains(at)) return std::string();
  const auto x = static_cast<int>(at.x), y = static_cast<int>(at.y);
  if (pane.bands) return band_value_at(pane, x, y);
  std::string line = fmt::format("    {}, {}", x, y);
  if (is_study(pane.style.view)) return line;
  const preview::PreviewFrame& frame = *pane.frame;
  const Frame& uncoded = pane.style.view == preview::View::kSource ? frame.source : frame.filtered;
  const auto before = WB_TRY(preview::samples_at(stream, uncoded, x, y));
  line += fmt::format("    {} {} {} {}", plane_name(frame, 0), plane_name(frame, 1),
                      plane_name(frame, 2), fmt::join(before, " "));
  if (frame.decoded.owner != frame.filtered.owner) {
    const auto after = WB_TRY(preview::samples_at(stream, frame.decoded, x, y));
    line += fmt::format(" → {}", fmt::join(after, " "));
  }
  return line + overlay_values_at(pane, look, x, y);
}

}  // namespace wavebrook::ui
