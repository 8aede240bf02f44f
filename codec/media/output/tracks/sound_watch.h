// A broadcast's sound may change its rate or its channels midway, and a container states them once.
#pragma once

#include <optional>

#include "codec/media/input/input_info.h"

namespace wavebrook::media {

class SoundWatch {
 public:
  SoundWatch() = default;
  // Watches only codecs whose packets each say what they hold.
  explicit SoundWatch(const OtherTrack& track);

  static bool watches(const AVCodecParameters& sound);
  // Gives a note if the settings are no longer the first.
  std::optional<std::string> inspect(const AVPacket& packet);

 private:
  std::string name_;
  Owned<AVCodecContext> decoder_;
  int64_t packets_ = 0;
  std::optional<std::string> first_;
};

}  // namespace wavebrook::media
