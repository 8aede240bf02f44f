// Codes a sound or subtitle track again, for a container that cannot hold it as it is.
#pragma once

#include <vector>

#include "codec/core/notes.h"
#include "codec/media/input/input_info.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

struct ConverterRequest {
  std::string_view container;  // The name is FFmpeg's.
  std::vector<int> channels;   // If any channels of sound are given, only those are kept.
  bool keeps_pcm = false;      // If so, PCM stays what it is, and is only kept in step.
  double max_lag = 0.03;       // Sound may be this many seconds from its timestamps.
  Notify on_loss = ignore_notice;
  // If set, sound starts at this time of the input, and lasts as long as the video.
  std::optional<double> covered_from;
};

class TrackConverter {
 public:
  // Gives null if the container has no codec for such a track.
  static std::unique_ptr<TrackConverter> open(const OtherTrack& from,
                                              const ConverterRequest& request);

  virtual ~TrackConverter() = default;

  // Packets come out in the encoder's time base.
  virtual Result<std::vector<AvPacket>> convert(const AVPacket& packet) = 0;
  // Gives silence up to this time, if the sound must cover the video and has not got there.
  virtual Result<std::vector<AvPacket>> fill_until(double /*seconds*/) {
    return std::vector<AvPacket>();
  }
  // Gives the rest. The video ends at this time of the input.
  virtual Result<std::vector<AvPacket>> finish(double /*seconds*/) {
    return std::vector<AvPacket>();
  }
  const AVCodecContext& encoder() const { return *encoder_; }

 protected:
  // Sets up the encoder, and says whether there is one. The decoder is open.
  virtual bool start(const OtherTrack& from, const ConverterRequest& request) = 0;

  Owned<AVCodecContext> decoder_, encoder_;
  Notify on_loss_;
};

std::unique_ptr<TrackConverter> make_sound_converter();
std::unique_ptr<TrackConverter> make_subtitle_converter();
std::unique_ptr<TrackConverter> make_caption_converter();

}  // namespace wavebrook::media
