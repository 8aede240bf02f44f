// Runs the same three steps on several threads. Each lane has one frame or GOP in flight and owns
// all the buffers for it, so memory is bounded and no frame changes hands.
#pragma once

#include <functional>
#include <memory>

#include "kernels/runtime/picture.h"

namespace wavebrook {

class Lane {
 public:
  virtual ~Lane() = default;

  // Gets the next frame, or says that there is none. One lane at a time does this.
  virtual Result<bool> take() = 0;
  // All lanes do this side by side.
  virtual Status process() = 0;
  // One lane at a time does this, in the order of taking.
  virtual Status deliver() = 0;
};

// Runs on the lane's own thread. The stream outlasts the lane.
using MakeLane = std::function<std::unique_ptr<Lane>(Stream&)>;

// As many as suit the device, if each takes one frame at a time.
int lanes_for_frames(Device device, const PictureFormat& format);

// Of several errors, that of the earliest frame is returned.
Status run_lanes(Device device, int lanes, const MakeLane& make_lane);

}  // namespace wavebrook
