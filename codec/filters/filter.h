// What every filter declares. table.cc lists those that users can name.
#pragma once

#include <span>

#include "codec/core/notify.h"
#include "codec/syntax/video_format.h"
#include "kernels/orient/orient.h"

namespace wavebrook {

// What one plane of the output is made from.
struct FilterInput {
  // The same plane of each frame within the filter's reach, the earliest first. Beyond either end
  // of the clip, the frame at that end stands in.
  std::span<const AnyPlane> planes;
  Scan scan = Scan::kProgressive;  // Of the frame in the middle.
  int phase = 0;                   // Which of that frame's outputs is meant, from 0.
};

// It holds no state, so any range of frames can be filtered alone, and on any backend.
class Filter {
 public:
  virtual ~Filter() = default;

  // How many frames it needs on either side of each.
  virtual int reach() const { return 0; }
  // Frames out for each frame in.
  virtual int rate_factor() const { return 1; }
  virtual bool deinterlaces() const { return false; }
  // Changes the format from what goes in to what comes out. The chain sees to the frame rate.
  virtual void change_format(VideoFormat& /*video*/, const Notify& /*notify*/) const {}
  // Queues the work. All planes are in device memory, and `to` is none of the inputs.
  virtual void apply(Stream& stream, const FilterInput& from, const AnyPlane& to) const = 0;
};
using FilterPointer = std::shared_ptr<const Filter>;

struct FilterType {
  std::string_view name;
  std::string_view argument;     // For help, such as "=N".
  std::string_view description;  // For `wavebrook kernel`.
  // Takes the name, and what followed the "=". Without that, it must make its default.
  Result<FilterPointer> (*make)(std::string_view name, std::optional<std::string_view> argument);

  // If so, `wavebrook kernel` gives it the side of --window.
  bool takes_window() const { return argument == "=N"; }
};

std::span<const FilterType> filter_types();

Result<FilterPointer> make_deinterlacer(std::string_view name,
                                        std::optional<std::string_view> mode);
// Not for users: it stands a picture upright where its container cannot say how.
FilterPointer make_orienter(Orientation orientation);

}  // namespace wavebrook
