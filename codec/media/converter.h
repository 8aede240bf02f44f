// Changes a frame's pixel format or size, with FFmpeg's scaler.
#pragma once

#include <array>

#include "codec/media/handles.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

enum class Resampling {
  kSmooth,
  kRepeat,  // Widened chroma repeats its samples, so none is lost.
};

class Converter {
 public:
  // `video` labels the Y'CbCr side. Levels and colours stay as they are unless one side is RGB.
  Converter(const VideoFormat& video, Resampling resampling)
      : video_(video), resampling_(resampling) {}

  Status convert(const AVFrame& from, const AVFrame& to);

 private:
  Status prepare(const AVFrame& from, const AVFrame& to);

  VideoFormat video_;
  Resampling resampling_;
  Owned<SwsContext> scaler_;
  std::array<int, 6> shapes_{};  // That the scaler was made for.
};

}  // namespace wavebrook::media
