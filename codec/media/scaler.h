// Wraps FFmpeg's scaler, for what kernels/convert cannot do: rare formats, and changes of size.
#pragma once

#include <array>

#include "codec/media/handles.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

class Scaler {
 public:
  // `video` labels the Y'CbCr side. Levels and colours stay as they are, unless one side is RGB.
  Scaler(const VideoFormat& video, Resampling resampling)
      : video_(video), resampling_(resampling) {}

  Status convert(const AVFrame& from, const AVFrame& to);

 private:
  Status prepare(const AVFrame& from, const AVFrame& to);

  VideoFormat video_;
  Resampling resampling_;
  Owned<SwsContext> scaler_;
  std::array<int, 6> shapes_{};  // The scaler was made for these formats and sizes.
};

}  // namespace wavebrook::media
