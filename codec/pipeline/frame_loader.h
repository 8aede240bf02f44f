// Brings source frames to a stream's device, in the format that the work needs.
#pragma once

#include "codec/media/converter.h"
#include "codec/pipeline/filters.h"
#include "codec/pipeline/source.h"
#include "codec/vc2/decoder.h"

namespace wavebrook {

struct LoadRules {
  VideoFormat video;
  // Whether a VC-2 or Dirac frame stays in its own picture format, whatever that of `video`.
  bool keeps_own_format = false;
  media::Resampling resampling = media::Resampling::kSmooth;
  Filters filters;
  media::Orientation turn;  // It comes after the filters, and `video` is as before it.
};

class FrameLoader {
 public:
  FrameLoader(Stream& stream, const LoadRules& rules)
      : stream_(stream),
        rules_(rules),
        decoder_(stream),
        converter_(rules.video, rules.resampling) {}

  // Queues the work. The picture is in device memory while `frame` lasts, until the next call.
  Result<PictureView> load(const SourceFrame& frame);

 private:
  Result<PictureView> load(const vc2::CodedFrame& frame);
  Result<PictureView> load(const dirac::Samples& samples);
  Result<PictureView> load(const AVFrame& frame);

  Stream& stream_;
  LoadRules rules_;
  vc2::Decoder decoder_;
  media::Converter converter_;
  Picture downloaded_;
  Picture converted_;
  Picture uploaded_;
};

}  // namespace wavebrook
