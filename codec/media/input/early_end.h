// Most demuxers end a file that is cut off as they end any other. This notices it from what the
// file states of its length.
#pragma once

#include "codec/media/input/demuxer.h"

namespace wavebrook::media {

// An extent says how far the packets so far have reached.
struct ReadExtent {
  int64_t video_packets = 0;
  int64_t bytes = 0;          // The bytes of all tracks count.
  int64_t last_position = 0;  // The latest packet starts here.
  int64_t end_position = 0;
  std::optional<double> end_seconds;
};

// Takes the result of the read that ended the input, and says what is missing, if anything.
// `is_cut_off` is given if the file states its length in bytes.
std::optional<std::string> find_early_end(const Demuxer& demuxer, const AVStream& video,
                                          const ReadExtent& extent, std::optional<bool> is_cut_off,
                                          int result);

}  // namespace wavebrook::media
