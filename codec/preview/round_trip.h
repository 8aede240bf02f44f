// Takes shots through the filters and the encoder of a job, and through the decoder again.
#pragma once

#include "codec/dirac/encoder.h"
#include "codec/pipeline/encode.h"
#include "codec/preview/clip.h"
#include "codec/preview/frame.h"
#include "codec/vc2/encoder.h"

namespace wavebrook::preview {

using Frames = std::vector<std::shared_ptr<const Frame>>;

struct Listener {
  // Hears how far a GOP has got, from 0 to 1, and may fail it.
  std::function<Status(double)> on_progress;
  std::function<void(const Frame&)> on_draft;
};

// These outlast a change of settings, as making them takes as long as coding a frame.
struct Vc2Coders {
  explicit Vc2Coders(Stream& stream) : decoder(stream) {}

  std::unique_ptr<vc2::Encoder> encoder;
  vc2::Decoder decoder;
};

class RoundTrip {
 public:
  // With `inspects`, the clip is VC-2 or Dirac and is shown as it is. The first three must outlast
  // it.
  static Result<std::unique_ptr<RoundTrip>> create(Stream& stream, Vc2Coders& coders, Clip& clip,
                                                   const EncodeRequest& request, bool inspects,
                                                   const Notify& notify);
  RoundTrip(Stream& stream, Clip& clip, const LoadRules& rules)
      : stream_(stream),
        clip_(clip),
        rules_(rules),
        unfiltered_(stream, rules),
        loader_(stream, rules, cache_),
        meter_(stream) {}

  // How many frames are coded together, on a grid from frame 0.
  int gop() const { return dirac_ ? dirac_plan_.settings.gop : 1; }
  // Those from `first` on, or fewer at the end of the clip. After a failure it is of no more use.
  Result<Frames> run(int64_t first, const Listener& listener);

 private:
  Status load(const Shot& shot, Frame& frame, PictureView& on_device);
  Status code_vc2(const PictureView& picture, Frame& frame);
  Status code_dirac(std::span<Frame> frames, const Listener& listener);
  Status measure(const PictureView& filtered, const PictureView& decoded, Frame& frame);

  Stream& stream_;
  Clip& clip_;
  LoadRules rules_;
  FrameCache cache_;
  FrameLoader unfiltered_;
  ShotLoader loader_;
  Vc2Coders* vc2_ = nullptr;
  dirac::Plan dirac_plan_;
  std::unique_ptr<dirac::Encoder> dirac_;
  QualityMeter meter_;
  Picture uploaded_;
};

}  // namespace wavebrook::preview
