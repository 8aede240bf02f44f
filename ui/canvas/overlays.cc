#include "ui/canvas/overlays.h"

#include <cmath>

#include "codec/dirac/motion_coding.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

constexpr float kArrowSpacing = 18;

bool is_in_view(Rect area) {
  const ImVec2 min = draw_list().GetClipRectMin(), max = draw_list().GetClipRectMax();
  return area.max.x > std::max(area.min.x, min.x) && area.max.y > std::max(area.min.y, min.y) &&
         area.min.x < max.x && area.min.y < max.y;
}

template <class ColourOf>
void fill_areas(const preview::AreaMap& areas, const Placement& placement, ColourOf colour_of) {
  const float width = static_cast<float>(areas.covered.width) / areas.grid.width;
  const float height = static_cast<float>(areas.covered.height) / areas.grid.height;
  for_each_position(areas.grid, [&](int x, int y) {
    const Rect area = placement.area(x * width, y * height, (x + 1) * width, (y + 1) * height);
    if (is_in_view(area)) fill_rect(area.min, area.max, colour_of(y * areas.grid.width + x));
  });
}

void shade_areas(const preview::AreaMap& areas, const Shades& shades, const Placement& placement) {
  const float range = std::max(shades.max - shades.min, 1);
  fill_areas(areas, placement, [&](int area) {
    const int value = shades.values[area];
    const int alpha = value == preview::AreaMap::kNoIndex ? 0 : 170;
    return with_alpha(heat((value - shades.min) / range), alpha);
  });
}

void shade_concealed(const preview::AreaMap& slices, const Placement& placement) {
  if (std::ssize(slices.is_concealed) != slices.grid.area()) return;
  fill_areas(slices, placement,
             [&](int slice) { return with_alpha(kRed, slices.is_concealed[slice] ? 150 : 0); });
}

// Calls visit(motion, x, y, size), in samples, for each square of blocks that move as one. Where a
// superblock is split further than `max_split`, the first block of each square stands for it.
template <class Visit>
void for_each_unit(const dirac::Coding& coding, int max_split, Visit visit) {
  const BlockGrid& grid = coding.rules.grid;
  const PlaneView<const Motion> blocks{coding.blocks.data(), grid.blocks(), grid.across.blocks};
  const Size superblocks{grid.across.blocks / kSuperblock, grid.down.blocks / kSuperblock};
  for_each_position(superblocks, [&](int column, int row) {
    const int left = kSuperblock * column, top = kSuperblock * row;
    const int side = kSuperblock >> std::min(dirac::min_split(blocks, left, top), max_split);
    for_each_position({kSuperblock / side, kSuperblock / side}, [&](int i, int j) {
      const int x = left + side * i, y = top + side * j;
      visit(blocks.row(y)[x], x * grid.across.separation, y * grid.down.separation,
            Size{side * grid.across.separation, side * grid.down.separation});
    });
  });
}

void shade_blocks(const dirac::Coding& coding, const Placement& placement) {
  for_each_unit(coding, 2, [&](const Motion& motion, int x, int y, Size size) {
    const Rect area = placement.area(x, y, x + size.width, y + size.height);
    if (!is_in_view(area)) return;
    fill_rect(area.min, area.max, with_alpha(kModeColours[motion.references], 60));
    fill_rect(area.min, {area.max.x, area.min.y + 1}, rgb(0, 110));
    fill_rect({area.min.x, area.min.y + 1}, {area.min.x + 1, area.max.y}, rgb(0, 110));
  });
}

void draw_arrow(ImVec2 from, ImVec2 to, ImU32 colour) {
  const ImVec2 along = to - from, dot(px(1), px(1));
  const float length = std::hypot(along.x, along.y);
  if (length < px(2)) return fill_rect(from - dot, from + dot, colour);
  const ImVec2 back = along * (std::min(px(5), length) / length);
  const ImVec2 aside(back.y * 0.45F, -back.x * 0.45F);
  draw_list().AddLine(from, to - back * 0.5F, rgb(0, 120), px(2.6F));
  draw_list().AddLine(from, to - back * 0.5F, colour, px(1.2F));
  draw_list().AddTriangleFilled(to, to - back + aside, to - back - aside, colour);
}

// An arrow points from each unit to its prediction. Arrows that would crowd others are left out.
void draw_motion(const dirac::Coding& coding, const Placement& placement) {
  const float block_height = coding.rules.grid.down.separation * placement.zoom();
  int split = 2;
  while (split > 0 && (kSuperblock >> split) * block_height < px(kArrowSpacing)) --split;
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

void draw_matches(PlaneView<BlockMatch> matches, const Placement& placement) {
  constexpr int kBlock = preview::Pane::kSearch.block;
  const int apart = static_cast<int>(std::ceil(px(kArrowSpacing) / (kBlock * placement.zoom())));
  for_each_position(matches.size, [&](int column, int row) {
    if (column % apart != 0 || row % apart != 0) return;
    const int x = column * kBlock, y = row * kBlock;
    if (!is_in_view(placement.area(x, y, x + kBlock, y + kBlock))) return;
    const BlockMatch match = matches.row(row)[column];
    const ImVec2 middle(x + kBlock / 2.0F, y + kBlock / 2.0F);
    draw_arrow(placement.to_screen(middle.x, middle.y),
               placement.to_screen(middle.x + match.dx, middle.y + match.dy), kModeColours[1]);
  });
}

void draw_bands(const BandMosaic& bands, const Placement& placement) {
  const float across = placement.size().x / bands.values.view().size.width;
  const float down = placement.size().y / bands.values.view().size.height;
  for (const BandMosaic::Tile& tile : bands.tiles) {
    const Rect area = placement.area(across * tile.area.left, down * tile.area.top,
                                     across * tile.area.right, down * tile.area.bottom);
    draw_list().AddRect(area.min, area.max + ImVec2(1, 1), kBackdrop);
    if (area.size().x < px(46) || area.size().y < px(26)) continue;
    // A name stands halfway down its band, as a wipe has its own names along the top.
    pill({area.min.x + px(3), area.centre().y}, {0, 0.5F},
         area.size().x < px(112) ? tile.name : fmt::format("{}  RMS {:.1f}", tile.name, tile.rms));
  }
}

}  // namespace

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

Shades::Shades(const preview::AreaMap& areas, const Look& look)
    : values(look.shading == Shading::kBytes ? areas.bits : areas.indices) {
  for (const int value : values) {
    if (value != preview::AreaMap::kNoIndex) min = std::min(min, value);
    max = std::max(max, value);
  }
  min = std::min(min, max);
}

const dirac::Coding* motion_of(const preview::PreviewFrame& frame) {
  const dirac::Coding* coding = frame.stats.motion.get();
  return coding != nullptr && !coding->blocks.empty() ? coding : nullptr;
}

void draw_overlays(const preview::Pane& pane, const Look& look, const Placement& placement) {
  if (pane.bands) draw_bands(*pane.bands, placement);
  if (!takes_overlays(pane.style.view)) return;
  if (look.shades_areas() && !pane.areas.bits.empty())
    shade_areas(pane.areas, Shades(pane.areas, look), placement);
  if (look.shading == Shading::kConcealed) shade_concealed(pane.areas, placement);
  const dirac::Coding* coding = motion_of(*pane.frame);
  if (coding != nullptr && look.shading == Shading::kBlocks) shade_blocks(*coding, placement);
  if (coding != nullptr && look.shows_motion) draw_motion(*coding, placement);
  if (pane.matches) draw_matches(pane.matches->view().as<BlockMatch>(), placement);
}

}  // namespace wavebrook::ui
