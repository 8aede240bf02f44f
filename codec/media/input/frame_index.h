// Where a file's frames are, from one pass over its packets that decodes nothing.
#pragma once

#include "codec/media/input/input.h"

namespace wavebrook::media {

struct StoredFrame {
  uint32_t bytes = 0;  // With the headers before it.
  char type = 'I';     // I, P, or B if it is stored after a frame that is shown later.
};

struct FrameIndex {
  int64_t frames = 0;
  std::vector<SeekPoint> points;    // In order. There are none if the input cannot seek.
  uint32_t checksum = 1;            // Of the video's bytes.
  std::vector<int64_t> times;       // Of all frames, if each has a timestamp of its own.
  std::vector<StoredFrame> stored;  // In the order of display, as far as the packets tell it.

  // The last from which `frame` can be reached, or null.
  const SeekPoint* point_before(int64_t frame) const;
};

// Goes on from an earlier checksum.
uint32_t checksum_of(std::string_view text, uint32_t before = 1);

// Reads a newly opened input, while `wants_more` says so of the frames so far. Packets before
// `first_pts` give no frame: the file starts within a GOP.
FrameIndex index_frames(Input& input, std::optional<int64_t> first_pts,
                        const std::function<bool(int64_t frames)>& wants_more);

}  // namespace wavebrook::media
