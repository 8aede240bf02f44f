// Takes a clip's frames through the loader, filters and encoder of a job, and reads them back.
#pragma once

#include "codec/core/read_back.h"
#include "codec/jobs/encode.h"
#include "codec/jobs/preview/clip.h"
#include "codec/jobs/preview/frame.h"

namespace wavebrook::preview {

struct Listener {
  // Hears how far a GOP has got, from 0 to 1, and may fail it.
  std::function<Status(double)> on_progress;
  // If set, it sees each frame of a GOP once it is filtered, and each reference once it is coded.
  std::function<void(const PreviewFrame&)> on_early;
};

// After a failure it must be configured again.
class RoundTrip {
 public:
  // Both must outlast it.
  RoundTrip(Stream& stream, Clip& clip) : stream_(stream), clip_(clip) {}

  // With `inspects`, the clip is shown as it is. `filtering` must change whenever the filters do.
  Status configure(const EncodeRequest& request, const std::string& filtering, bool inspects,
                   const Notify& notify);
  // Why run() would fail, if the encoder refuses the settings.
  const Status& refusal() const { return refusal_; }
  // How many frames are coded together, on a grid from frame 0.
  int gop() const { return encoder_ ? encoder_->plan().gop : 1; }
  Cycle cycle() const { return rules_.filters.cycle(); }

  // A GOP, or fewer frames at the end of the clip.
  Result<Frames> run(int64_t first, const Listener& listener);
  // These two code nothing, and give null beyond either end. `offset` counts frames of the input.
  Result<SharedFrame> filtered(int64_t number);
  Result<SharedFrame> source(int64_t number, int offset = 0);

 private:
  void plan_encoder(EncoderPlan plan);
  Status hear(const dirac::GopProgress& progress);
  Result<std::optional<PreviewFrame>> load_source(int64_t number, Frame& samples);
  Result<std::vector<PreviewFrame>> load(FrameRange wanted);
  Status code(std::span<PreviewFrame> frames);

  Stream& stream_;
  Clip& clip_;
  Listener listener_;
  LoadRules rules_;
  std::optional<Loader> loader_;
  std::optional<FilterChain> chain_;
  std::optional<FilterChain> source_chain_;  // It lays the source over what is filtered.
  Orientation orientation_;
  FramePool pool_;
  bool inspects_ = false;
  Status refusal_;

  // The latest frames before coding, which other settings may code again.
  std::string loaded_with_;
  std::vector<PreviewFrame> loaded_;
  FrameRange loaded_range_{0, 0};

  // These two outlast a change of VC-2's settings, as making them takes as long as coding a frame.
  std::unique_ptr<Encoder> encoder_;
  std::optional<ReadBack> read_back_;
  bool has_failed_ = true;
};

}  // namespace wavebrook::preview
