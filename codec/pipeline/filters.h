// A chain of filters, as the user writes it: "deinterlace,median=3,dilate=3".
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "codec/syntax/video_format.h"
#include "kernels/morphology/morphology.h"

namespace wavebrook {

struct Median {
  int side;
};
// One that looks at a single picture.
using SpatialFilter = std::variant<Median, Morphology>;

struct Deinterlacing {
  bool keeps_both_fields = false;  // As two frames.
  Scan order = Scan::kTopFieldFirst;
  bool is_order_forced = false;  // Otherwise a frame's own label comes first.
};

struct Filters {
  std::vector<SpatialFilter> early;  // Up to the deinterlacer, or all of them without one.
  std::optional<Deinterlacing> deinterlacing;
  std::vector<SpatialFilter> late;

  bool is_empty() const { return early.empty() && !deinterlacing; }
  // Frames out for each frame in.
  int rate_factor() const { return deinterlacing && deinterlacing->keeps_both_fields ? 2 : 1; }
};

Result<Filters> parse_filters(std::string_view chain);
// `name` is "median", "dilate" or "erode". Fails for a side that it does not take.
Result<SpatialFilter> spatial_filter(std::string_view name, int64_t side);

// Queues the work on two distinct planes.
void apply(Stream& stream, const SpatialFilter& filter, const AnyPlane& from, const AnyPlane& to);

}  // namespace wavebrook
