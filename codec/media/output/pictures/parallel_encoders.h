// One encoder cannot always fill the cores: FFV1's works on a frame at a time, and x264's threads
// wait for one another in a small picture. Several then take runs of frames in turn.
#pragma once

#include "codec/core/workers.h"
#include "codec/media/handles.h"

namespace wavebrook::media {

// Gives the packets that are ready after the frame. A null frame ends the video.
Result<std::vector<AvPacket>> encode_with(AVCodecContext& encoder, const AVFrame* frame);

// These say how many encoders fill the cores within bounded memory.
int count_ffv1_encoders(Size size);
int count_x264_encoders(Size size);

class ParallelEncoders {
 public:
  using OpenEncoder = std::function<Result<Owned<AVCodecContext>>(int threads)>;
  struct Plan {
    int encoders = 1;
    int run_length = 1;   // A longer run than 1 gets a new encoder, which starts with a key frame.
    bool proves = false;  // If so, each packet is decoded again, and must give its frame.
  };

  ParallelEncoders(OpenEncoder open, const Plan& plan);

  // A null frame ends the video. A frame's PTS is its number.
  Result<std::vector<AvPacket>> encode(const AVFrame* frame);

 private:
  Status submit_run(bool is_last);

  OpenEncoder open_;
  Plan plan_;
  std::vector<std::shared_ptr<const AVFrame>> run_;
  Workers<std::vector<AvPacket>> workers_;
};

}  // namespace wavebrook::media
