#include "ui/canvas/overlays.h"

#include <cmath>

#include "codec/dirac/motion_coding.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

// By a block's reference bits.
constexpr ImU32 kModeColours[] = {kRed, kAmber, kBright, kGreen};

ImU32 with_alpha(ImU32 colour, int alpha) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(alpha) << IM_COL32_A_SHIFT;
}

// From dark blue through green to yellow, and so also readable without colour vision.
ImU32 heat(float share) {
  constexpr ImU32 kStops[] = {rgb(0x440154), rgb(0x3B528B), rgb(0x21918C), rgb(0x5EC962),
                              rgb(0xFDE725)};
  const float position = std::clamp(share, 0.0F, 0.9999F) * (std::size(kStops) - 1);
  const ImVec4 a = ImGui::ColorConvertU32ToFloat4(kStops[static_cast<int>(position)]);
  const ImVec4 b = ImGui::ColorConvertU32ToFloat4(kStops[static_cast<int>(position) + 1]);
  const float part = position - std::floor(position);
  return ImGui::ColorConvertFloat4ToU32(
      {std::lerp(a.x, b.x, part), std::lerp(a.y, b.y, part), std::lerp(a.z, b.z, part), 1});
}

bool shades_slices(const Look& look) {
  return look.shading == Shading::kBytes || look.shading == Shading::kQuantiser;
}

const std::vector<int>& shaded_values(const preview::SliceMap& slices, const Look& look) {
  return look.shading == Shading::kBytes ? slices.bytes : slices.indices;
}

// Null unless it is an inter picture of Dirac.
const dirac::Coding* motion_of(const preview::Frame& frame) {
  const dirac::Coding* coding = frame.anatomy.motion.get();
  return coding != nullptr && !coding->blocks.empty() ? coding : nullptr;
}

bool is_in_view(Rect area) {
  const ImDrawList& list = *ImGui::GetWindowDrawList();
  return area.max.x > std::max(area.min.x, list.GetClipRectMin().x) &&
         area.max.y > std::max(area.min.y, list.GetClipRectMin().y) &&
         area.min.x < list.GetClipRectMax().x && area.min.y < list.GetClipRectMax().y;
}

// colour_of(slice) may be transparent.
template <class ColourOf>
void fill_slices(const preview::SliceMap& slices, const Placement& placement, ColourOf colour_of) {
  const float width = static_cast<float>(slices.covered.width) / slices.grid.width;
  const float height = static_cast<float>(slices.covered.height) / slices.grid.height;
  for_each_position(slices.grid, [&](int x, int y) {
    const Rect area = placement.area(x * width, y * height, (x + 1) * width, (y + 1) * height);
    if (is_in_view(area))
      ImGui::GetWindowDrawList()->AddRectFilled(area.min, area.max,
                                                colour_of(y * slices.grid.width + x));
  });
}

void shade_slices(const preview::SliceMap& slices, const std::vector<int>& values,
                  const Placement& placement) {
  const int least = std::ranges::min(values);
  const int range = std::max(std::ranges::max(values) - least, 1);
  fill_slices(slices, placement, [&](int slice) {
    return with_alpha(heat(static_cast<float>(values[slice] - least) / range), 170);
  });
}

void shade_concealed(const preview::SliceMap& slices, const Placement& placement) {
  if (std::ssize(slices.is_concealed) != slices.grid.area()) return;
  fill_slices(slices, placement,
              [&](int slice) { return with_alpha(kRed, slices.is_concealed[slice] ? 150 : 0); });
}

// Calls visit(motion, x, y, size) for each square of blocks that move as one, in samples. Units
// finer than `deepest_split` are left to their first.
template <class Visit>
void for_each_unit(const dirac::Coding& coding, int deepest_split, Visit visit) {
  const BlockGrid& grid = coding.rules.grid;
  const PlaneView<const Motion> blocks{coding.blocks.data(), grid.blocks(), grid.across.blocks};
  for_each_position(
      {grid.across.blocks / kSuperblock, grid.down.blocks / kSuperblock}, [&](int column, int row) {
        const int side = kSuperblock >> std::min(dirac::least_split(blocks, kSuperblock * column,
                                                                    kSuperblock * row),
                                                 deepest_split);
        for_each_position({kSuperblock / side, kSuperblock / side}, [&](int i, int j) {
          const int x = kSuperblock * column + side * i;
          const int y = kSuperblock * row + side * j;
          visit(blocks.row(y)[x], x * grid.across.separation, y * grid.down.separation,
                Size{side * grid.across.separation, side * grid.down.separation});
        });
      });
}

void shade_blocks(const dirac::Coding& coding, const Placement& placement) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  for_each_unit(coding, 2, [&](const Motion& motion, int x, int y, Size size) {
    const Rect area = placement.area(x, y, x + size.width, y + size.height);
    if (!is_in_view(area)) return;
    list.AddRectFilled(area.min, area.max, with_alpha(kModeColours[motion.references], 60));
    list.AddRectFilled(area.min, {area.max.x, area.min.y + 1}, rgb(0, 110));
    list.AddRectFilled({area.min.x, area.min.y + 1}, {area.min.x + 1, area.max.y}, rgb(0, 110));
  });
}

void draw_arrow(ImVec2 from, ImVec2 to, ImU32 colour) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 along = to - from;
  const float length = std::hypot(along.x, along.y);
  if (length < px(2))
    return list.AddRectFilled(from - ImVec2(px(1), px(1)), from + ImVec2(px(1), px(1)), colour);
  const ImVec2 back = along * (std::min(px(5), length) / length);
  const ImVec2 aside(back.y * 0.45F, -back.x * 0.45F);
  list.AddLine(from, to - back * 0.5F, rgb(0, 120), px(2.6F));
  list.AddLine(from, to - back * 0.5F, colour, px(1.2F));
  list.AddTriangleFilled(to, to - back + aside, to - back - aside, colour);
}

// From each unit to where it is predicted from. Arrows that would crowd each other are left out.
void draw_motion(const dirac::Coding& coding, const Placement& placement) {
  int split = 2;
  while (split > 0 &&
         (kSuperblock >> split) * coding.rules.grid.down.separation * placement.zoom() < px(18))
    --split;
  const float unit = 1.0F / (1 << coding.rules.precision);
  for_each_unit(coding, split, [&](const Motion& motion, int left, int top, Size size) {
    if (!is_in_view(placement.area(left, top, left + size.width, top + size.height))) return;
    const int x = left + size.width / 2;
    const int y = top + size.height / 2;
    for (const int r : {0, 1}) {
      if (!motion.uses(r)) continue;
      const Vector vector = motion.is_global ? coding.rules.global[r].at(x, y) : motion.vectors[r];
      draw_arrow(placement.to_screen(x, y),
                 placement.to_screen(x + unit * vector.x, y + unit * vector.y),
                 kModeColours[1 << r]);
    }
  });
}

void draw_band_edges(const preview::Frame& frame, const Placement& placement) {
  const Size size = frame.video.picture.size;
  for (int levels = 1; levels <= preview::subband_depth(frame); ++levels) {
    const int width = size.width >> levels;
    const int height = size.height >> levels;
    ImGui::GetWindowDrawList()->AddLine(placement.to_screen(width, 0),
                                        placement.to_screen(width, 2 * height), kBackdrop);
    ImGui::GetWindowDrawList()->AddLine(placement.to_screen(0, height),
                                        placement.to_screen(2 * width, height), kBackdrop);
  }
}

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

// Gives the middle of its left edge, inside the padding.
ImVec2 legend_ground(ImVec2 corner, float width) {
  const ImVec2 size(width + px(20), px(24));
  ImGui::GetWindowDrawList()->AddRectFilled(corner - size, corner, rgb(0x0E1013, 215), px(5));
  return {corner.x - size.x + px(10), corner.y - size.y / 2};
}

void draw_scale(ImVec2 corner, const char* title, const std::vector<int>& values) {
  constexpr int kSteps = 32;
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const float bar = px(110);
  const ImVec2 start = legend_ground(corner, px(300));
  const ImVec2 left = start + ImVec2(px(150), 0);
  caption(start, {0, 0.5F}, title, kText);
  caption(left - ImVec2(px(6), 0), {1, 0.5F}, std::to_string(*least));
  caption(left + ImVec2(bar + px(6), 0), {0, 0.5F}, std::to_string(*most));
  for (int i = 0; i < kSteps; ++i) {
    ImGui::GetWindowDrawList()->AddRectFilled(left + ImVec2(bar * i / kSteps, -px(5)),
                                              left + ImVec2(bar * (i + 1) / kSteps, px(5)),
                                              heat(i / (kSteps - 1.0F)));
  }
}

}  // namespace

void draw_overlays(const preview::Frame& frame, const Look& look, const Placement& placement) {
  if (look.view == View::kSubbands) return draw_band_edges(frame, placement);
  const preview::SliceMap& slices = frame.anatomy.slices;
  if (shades_slices(look) && !slices.bytes.empty())
    shade_slices(slices, shaded_values(slices, look), placement);
  if (look.shading == Shading::kConcealed) shade_concealed(slices, placement);
  const dirac::Coding* coding = motion_of(frame);
  if (coding != nullptr && look.shading == Shading::kBlocks) shade_blocks(*coding, placement);
  if (coding != nullptr && look.shows_motion) draw_motion(*coding, placement);
}

void draw_legends(const preview::Frame& frame, const Look& look, ImVec2 corner) {
  const auto next_corner = [&] { return std::exchange(corner, corner - ImVec2(0, px(28))); };
  if (look.view == View::kSubbands) {
    return pill(
        corner, {1, 1},
        fmt::format("Decoded luma, {} to depth {}. Grey is zero",
                    name_of(frame.anatomy.transform.vertical), preview::subband_depth(frame)));
  }
  if (look.view == View::kDifference)
    pill(next_corner(), {1, 1},
         fmt::format("Decoded minus filtered, times {}. Grey is zero", look.gain));
  if (frame.anatomy.bytes == 0) return;
  const preview::SliceMap& slices = frame.anatomy.slices;
  if (shades_slices(look) && slices.bytes.empty())
    pill(next_corner(), {1, 1}, "Only VC-2 has slices");
  if (shades_slices(look) && !slices.bytes.empty())
    draw_scale(next_corner(),
               look.shading == Shading::kBytes ? "Bytes per slice" : "Quantiser index",
               shaded_values(slices, look));
  if (look.shading == Shading::kConcealed && !slices.is_concealed.empty()) {
    const Swatch concealed[] = {{kRed, "Lost, and taken from the frame before"}};
    draw_swatches(legend_ground(next_corner(), width_of(concealed)), concealed);
  }
  if (!look.shows_motion && look.shading != Shading::kBlocks) return;
  const dirac::Coding* coding = motion_of(frame);
  if (coding == nullptr)
    return pill(corner, {1, 1},
                slices.bytes.empty() ? "An intra picture has no motion" : "Only Dirac has motion");
  const std::vector<Swatch> swatches = mode_swatches(*coding, look.shading == Shading::kBlocks);
  draw_swatches(legend_ground(corner, width_of(swatches)), swatches);
}

std::string overlay_values_at(const preview::Frame& frame, const Look& look, int x, int y) {
  const preview::SliceMap& slices = frame.anatomy.slices;
  if (shades_slices(look) && !slices.bytes.empty()) {
    const int slice = y * slices.grid.height / slices.covered.height * slices.grid.width +
                      x * slices.grid.width / slices.covered.width;
    return fmt::format("    Slice {} bytes, index {}", slices.bytes[slice], slices.indices[slice]);
  }
  const dirac::Coding* coding = motion_of(frame);
  if (coding == nullptr || (!look.shows_motion && look.shading != Shading::kBlocks)) return "";
  const BlockGrid& grid = coding->rules.grid;
  const Motion& motion =
      coding->blocks[y / grid.down.separation * grid.across.blocks + x / grid.across.separation];
  std::string line = motion.references == 0 ? "    Intra"
                     : motion.is_global     ? "    Global motion"
                                            : "    Motion";
  const double unit = 1.0 / (1 << coding->rules.precision);
  for (const int r : {0, 1}) {
    if (motion.uses(r) && !motion.is_global)
      line += fmt::format(" ({:g}, {:g})", unit * motion.vectors[r].x, unit * motion.vectors[r].y);
  }
  return line;
}

}  // namespace wavebrook::ui
