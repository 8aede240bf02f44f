#include "ui/engine/plotter.h"

namespace wavebrook::preview {

PlotUpdate Plotter::plot(Role role, const Lanes& lanes, const Painted& painted) {
  const PlotKey old_key = std::exchange(key_, {});
  if (!lanes[role]) return {.starts_anew = key_ != old_key};
  const Lane& lane = *lanes[role];
  const std::optional<Role> reference = reference_of(role, lanes);
  key_ = {.lane = lane.key(), .rate_of_b = painted.frame->video.frame_rate};
  if (reference) key_.reference = lanes[*reference]->key();
  const bool needs_indexes = lane.inspects() || reference || role == kA;
  for (const Role one : {kB, role, reference.value_or(kB)})
    key_.is_indexed[one] = needs_indexes && lanes[one]->reader().index() != nullptr;

  PlotUpdate news{.starts_anew = key_ != old_key};
  if (news.starts_anew) news.points = lane.stored_points();
  // Against another lane, only the frame on show is measured.
  if (!reference) {
    for (const SharedFrame& frame : lane.latest()) news.points.push_back(lane.point_of(*frame));
  }
  if (role == kA) {
    for (FramePoint& point : news.points)
      point.number = lanes[kB]->number_at(lane.seconds_at(point.number));
  }
  const SharedFrame& shown = role == kA ? painted.of_a : painted.frame;
  if (shown) {
    news.points.push_back(lane.point_of(*shown));
    news.points.back().number = painted.frame->number;
  }
  std::erase_if(news.points, [](const FramePoint& point) { return point.bytes == 0; });
  return news;
}

}  // namespace wavebrook::preview
