// Describes the video of an output.
#pragma once

#include "codec/media/labels.h"

namespace wavebrook::media {

// A track holds what the video needs beside its samples.
struct Track {
  Labels labels;
  Rational time_base;
  const InputInfo* input = nullptr;  // If set, its other tracks and metadata are copied.
  int64_t origin = 0;       // An output that starts midway leaves out this much of the video.
  int64_t first_pts = 0;    // The first frame comes with this time.
  int64_t clock_start = 0;  // A broadcast's clock starts at this many microseconds.
  std::string stamp;        // If it is not empty, the file is known again by this tag.
  std::optional<SourceLayout> source_layout;  // FFV1 records this in a tag.
  std::vector<int> channels;                  // See PictureRequest.
  bool is_copy = false;  // A copy is for viewing or editing, and need not keep all.
  bool hides_location = false;
};
inline constexpr const char* kStampKey = "WAVEBROOK_JOB";

// Gives one frame's length in the track's time base, which is at least 1.
int64_t frame_duration(const Track& track);
// Gives the time that becomes 0 in the output. An excerpt starts with its first frame, even if the
// input's sound began before its video.
int64_t zero_time(const Track& track, Rational time_base);

}  // namespace wavebrook::media
