// Codes a reader's frames as a job would, and reads them back.
#pragma once

#include "codec/jobs/encode.h"
#include "codec/jobs/preview/recoder.h"

namespace wavebrook::preview {

struct GopListener {
  // This hears how far a GOP has got, from 0 to 1, and may fail it.
  std::function<Status(double)> on_progress;
  // If set, this sees each frame of a GOP once it is filtered, and each reference once it is coded.
  std::function<void(const PreviewFrame&)> on_early;
};

// If configuring fails, it must succeed before any other use.
class RoundTrip {
 public:
  // The stream and the reader must outlast it.
  RoundTrip(Stream& stream, Reader& reader) : stream_(stream), reader_(reader) {}

  // With `inspects`, the clip is shown as it is. `filtering` must change whenever the filters do.
  Status configure(const EncodeRequest& request, const std::string& filtering, bool inspects,
                   const Notify& notify);
  // Says why run() would fail, if the encoder refuses the settings.
  const Status& refusal() const { return refusal_; }
  // This many frames are coded together, on a grid from frame 0.
  int gop() const { return plan_ ? plan_->gop : 1; }
  // There is none while the clip is inspected, or if the encoder refuses the settings.
  const std::optional<EncoderPlan>& plan() const { return plan_; }
  const Filters& filters() const { return reader_.plan().filters; }

  // Gives a GOP, or fewer frames at the end of the clip.
  Result<Frames> run(int64_t first, const GopListener& listener);
  // Gives the frames that run() would code.
  Result<std::vector<PreviewFrame>> load_gop(int64_t first, const GopListener& listener);
  // These two code nothing, and give null beyond either end. `offset` counts frames of the input.
  Result<SharedFrame> filtered(int64_t number);
  Result<SharedFrame> source(int64_t number, int offset = 0);

 private:
  Status hear(const dirac::GopProgress& progress);
  Status recode(const EncoderPlan& plan, std::span<PreviewFrame> frames);
  Result<std::optional<PreviewFrame>> load_source(int64_t number);
  Result<std::optional<PreviewFrame>> load_filtered(int64_t number, Reading reading);
  Result<std::vector<PreviewFrame>> load(FrameRange wanted);

  Stream& stream_;
  Reader& reader_;
  GopListener listener_;
  media::Labels labels_;
  std::optional<FilterChain> source_chain_;  // This chain lays the source over what is filtered.
  FramePool pool_;
  bool inspects_ = false;
  Status refusal_;

  // These are the latest frames before coding, which other settings may code again.
  std::string loaded_with_;
  std::vector<PreviewFrame> loaded_;
  FrameRange loaded_range_{0, 0};

  std::optional<EncoderPlan> plan_;
  std::optional<Recoder> recoder_;
};

}  // namespace wavebrook::preview
