// Puts the parts of a job together as one stream, with the source's other tracks.
#pragma once

#include <vector>

#include "codec/core/notes.h"
#include "codec/media/files/staged_file.h"
#include "codec/media/input/input.h"
#include "codec/syntax/video_format.h"

namespace wavebrook {

struct JoinRequest {
  bool can_restart() const { return !media::is_pipe(output.path); }

  std::vector<std::string> parts;  // The parts may be in any order.
  media::Destination output;
  std::optional<std::string> source;  // This overrides where the parts say that it is.
  bool is_strict = false;
  media::InputHints hints;  // `join` fills in the hints for the source.
};

struct JoinReport {
  VideoFormat video;
  int64_t frames = 0;
  int64_t bytes = 0;
};

Result<JoinReport> join(const JoinRequest& request, const Notify& notify);

}  // namespace wavebrook
