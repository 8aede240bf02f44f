// Takes one picture of a GOP from its source to its bytes. Several work side by side.
#pragma once

#include "codec/dirac/encode/lookahead.h"
#include "codec/dirac/encode/picture_encoder.h"
#include "codec/dirac/encode/temporal_filter.h"

namespace wavebrook::dirac {

struct GopJob {
  const Plan& plan;
  std::span<const PictureView> frames;
  const Lookahead& lookahead;
  std::vector<GopEntry> entries;
  // A frame has one from its own wave to the last that is predicted from it.
  std::vector<std::unique_ptr<ReferencePicture>> references;
};

class PictureWorker {
 public:
  explicit PictureWorker(std::unique_ptr<Stream> stream)
      : stream_(std::move(stream)), filter_(*stream_), encoder_(*stream_) {}

  // Takes the picture's place in coding order. The device's work is done when it returns.
  Result<PictureWriter> code(const GopJob& gop, int picture, double step, double reuse);

 private:
  Result<PictureWriter> queue(const GopJob& gop, int picture, double step, double reuse);
  Result<PictureView> source_for(const GopJob& gop, int frame, double step, double reuse,
                                 const PredictionRules& rules);

  std::unique_ptr<Stream> stream_;
  TemporalFilter filter_;
  PictureEncoder encoder_;
};

}  // namespace wavebrook::dirac
