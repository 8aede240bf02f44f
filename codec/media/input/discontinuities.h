// The clock of a recording jumps where two were joined. All tracks are moved by the same
// amount there, so that sound stays with its picture.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "codec/media/handles.h"

namespace wavebrook::media {

class Discontinuities {
 public:
  // Takes every packet, in the file's order.
  void correct(AVPacket& packet, const AVStream& stream);
  bool has_jumped() const { return shifts_.size() > 1; }

 private:
  struct TrackClock {
    size_t jumps = 0;
    std::optional<int64_t> last;  // The latest decoding time is kept as the file has it.
  };

  std::vector<double> shifts_ = {0};  // The shifts are in seconds, by the number of jumps so far.
  std::map<int, TrackClock> tracks_;
  double end_ = -INFINITY;  // No corrected packet has reached further than this.
};

}  // namespace wavebrook::media
