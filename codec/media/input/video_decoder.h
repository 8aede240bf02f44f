// Decodes an input's video with FFmpeg.
#pragma once

#include "codec/media/input/input.h"

namespace wavebrook::media {

class VideoDecoder {
 public:
  static Result<std::unique_ptr<VideoDecoder>> open(Input& input, int threads, Notify on_damage);
  VideoDecoder(Input& input, Notify on_damage) : input_(input), on_damage_(std::move(on_damage)) {}

  // In display order; null at the end. Packets that cannot be decoded are reported and skipped.
  Result<Frame> next();
  // After the input has sought.
  void flush();

 private:
  Input& input_;
  Notify on_damage_;
  Owned<AVCodecContext> codec_;
  bool is_draining_ = false;
};

std::optional<int64_t> pts_of(const AVFrame& frame);

}  // namespace wavebrook::media
