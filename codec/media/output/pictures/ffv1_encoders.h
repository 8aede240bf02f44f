// FFmpeg's FFV1 encoder works on one frame at a time, and its threads wait for the slowest slice.
// Where every frame is a key frame, several encoders can take the frames in turn.
#pragma once

#include "codec/core/workers.h"
#include "codec/media/handles.h"

namespace wavebrook::media {

// Gives the options that archives demand, with each count of slices that suits the video, from the
// best on. The last are for a picture that has none.
std::vector<std::string> ffv1_presets(const AVCodecParameters& video);

class Ffv1Encoders {
 public:
  using OpenEncoder = std::function<Result<Owned<AVCodecContext>>(int threads)>;

  // With `proves`, each packet is decoded again, and must give its frame. A live output gets each
  // packet at once.
  Ffv1Encoders(OpenEncoder open, Size size, bool proves, bool is_live);

  // A null frame ends the video. A frame's PTS is its number.
  Result<std::vector<AvPacket>> encode(const AVFrame* frame);

 private:
  OpenEncoder open_;
  bool proves_;
  int encoders_;
  Workers<AvPacket> workers_;
};

}  // namespace wavebrook::media
