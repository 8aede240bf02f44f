// Finds where a file's frames are, in one pass over its packets that decodes nothing.
#pragma once

#include "codec/media/input/input.h"

namespace wavebrook::media {

struct StoredFrame {
  uint32_t bytes = 0;  // The headers before the frame count too.
  char type = 'I';     // The type is I, P, or B if a frame that is shown later is stored earlier.
};

// An index's lists are in the order of display, as far as the packets tell that.
struct FrameIndex {
  // Gives the last point from which `frame` can be reached, or null.
  const SeekPoint* point_before(int64_t frame) const;
  bool has_only_intra() const;

  int64_t frames = 0;
  int64_t packets = 0;            // Packets that are known to give no frame count too.
  std::vector<SeekPoint> points;  // There are none if the input cannot seek.
  uint32_t checksum = 1;  // The checksum covers the video's bytes, unless the input is cursory.
  std::vector<int64_t> times;  // There are none unless each frame has a timestamp of its own.
  bool reorders = false;       // If so, the times show that frames are stored out of order.
  std::vector<StoredFrame> stored;
};

// Goes on from an earlier checksum.
uint32_t checksum_of(std::string_view text, uint32_t before = 1);

// This callback hears of the frames so far, and may end the pass or fail it.
using WantsMore = std::function<Result<bool>(int64_t frames)>;

// Reads a newly opened input. Packets before `first_pts` give no frame, as the file starts within a
// GOP.
Result<FrameIndex> index_frames(Input& input, std::optional<int64_t> first_pts,
                                const WantsMore& wants_more);

}  // namespace wavebrook::media
