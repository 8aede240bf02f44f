// Codes a sound or subtitle track again, for a container that cannot hold it as it is.
#pragma once

#include <vector>

#include "codec/media/input/input_info.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

class TrackConverter {
 public:
  // Gives null if `container`, in FFmpeg's name, has no codec for such a track. If any channels
  // of sound are given, only those are kept.
  static std::unique_ptr<TrackConverter> open(const OtherTrack& from, std::string_view container,
                                              const std::vector<int>& channels = {});

  virtual ~TrackConverter() = default;

  // A null packet ends the track. Packets come out in the encoder's time base.
  virtual Result<std::vector<AvPacket>> convert(const AVPacket* packet) = 0;
  const AVCodecContext& encoder() const { return *encoder_; }
  // Says whether some packet could not be decoded.
  bool has_skipped() const { return has_skipped_; }

 protected:
  virtual bool start(std::string_view container) = 0;

  Owned<AVCodecContext> decoder_, encoder_;
  bool has_skipped_ = false;
};

}  // namespace wavebrook::media
