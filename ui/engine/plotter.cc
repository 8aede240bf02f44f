#include "ui/engine/plotter.h"

namespace wavebrook::preview {

PlotUpdate Plotter::plot(Role role, const Lanes& lanes, const Painted& painted) {
  if (!lanes[role]) return {std::exchange(grounds_, {}) != Grounds()};
  const Lane& lane = *lanes[role];
  const std::optional<Role> reference = reference_of(role, lanes);
  Grounds grounds{
      lane.key(), reference ? lanes[*reference]->key() : "", {}, painted.frame->video.frame_rate};
  const bool needs_indexes = lane.inspects() || reference || role == kA;
  for (const Role one : {kB, role, reference.value_or(kB)})
    grounds.is_indexed[one] = needs_indexes && lanes[one]->reader().index() != nullptr;

  PlotUpdate news{std::exchange(grounds_, grounds) != grounds};
  if (news.starts_anew) news.points = lane.stored_points();
  // Against another lane, only the frame on show is measured.
  for (const SharedFrame& frame : reference ? Frames() : lane.latest())
    news.points.push_back(lane.point_of(*frame));
  for (FramePoint& point : news.points) {
    if (role == kA) point.number = lanes[kB]->number_at(lane.seconds_at(point.number));
  }
  if (const SharedFrame& shown = role == kA ? painted.of_a : painted.frame) {
    news.points.push_back(lane.point_of(*shown));
    news.points.back().number = painted.frame->number;
  }
  std::erase_if(news.points, [](const FramePoint& point) { return point.bytes == 0; });
  return news;
}

}  // namespace wavebrook::preview
