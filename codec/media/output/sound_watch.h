// A broadcast's sound may change its rate or its channels midway, and a container states them once.
#pragma once

#include <optional>

#include "codec/core/notes.h"
#include "codec/media/input/input_info.h"

namespace wavebrook::media {

class SoundWatch {
 public:
  SoundWatch() = default;
  // Watches only codecs whose packets each say what they hold.
  explicit SoundWatch(const OtherTrack& track);

  void inspect(const AVPacket& packet, const Notify& notify);

 private:
  std::string name_;
  Owned<AVCodecContext> decoder_;
  int64_t packets_ = 0;
  std::optional<std::string> first_;
};

}  // namespace wavebrook::media
