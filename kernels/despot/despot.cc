#include "kernels/despot/despot.h"

namespace wavebrook {

Status Despotter::despot(const DespotInput& from, std::span<const AnyPlane, kComponents> to) {
  for (int c = 0; c < kComponents && to[c].size.height > 0; ++c)
    copy_plane(stream_, from.planes[c].at[0], to[c]);
  const Size size = to[0].size;
  const bool has_two_neighbours = from.planes[0].count > 2;
  if (size.height == 0 || !has_two_neighbours) return {};

  const Size tiles{divide_up(size.width, kSpotTile), divide_up(size.height, kSpotTile)};
  WB_TRY(aligner_.find_motion(from.planes[0]));
  const auto aligned = WB_TRY(aligner_.align(from.planes[0], 0, from.chroma));
  const auto spots = WB_TRY(layers_in<Spot>(spots_, stream_, 1, tiles, tiles));
  const SpotSearch job{
      from, aligned, aligner_.motion(), aligner_.votes(), spots.first, {to[0], to[1], to[2]}};
  find_spots(stream_, job);
  fill_spots(stream_, job);
  return {};
}

}  // namespace wavebrook
