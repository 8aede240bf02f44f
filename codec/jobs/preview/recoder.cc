#include "codec/jobs/preview/recoder.h"

namespace wavebrook::preview {

Status Recoder::recode(const EncoderPlan& plan, std::span<PreviewFrame> frames) {
  if (!encoder_ || encoder_->plan().codec.index() != plan.codec.index())
    encoder_.emplace(stream_, plan, options_);
  Encoder& encoder = encoder_.value();
  encoder.replan(plan);
  const Stopwatch encoding;
  for (const PreviewFrame& frame : frames) WB_TRY(encoder.submit(frame.filtered));
  WB_TRY(encoder.flush());
  const double encoding_ms = encoding.ms();
  const Gop coded = WB_TRY(encoder.collect(Wait::kNo)).value();
  WB_TRY(encoder.collect(Wait::kNo));  // This call takes the flush out of the encoder's queue.
  const std::vector<ReadBack::Measured> measured = WB_TRY(read_back_.measure(coded));
  for (size_t i = 0; i < frames.size(); ++i) {
    PreviewFrame& frame = frames[i];
    frame.decoded = measured[i].decoded.frame;
    frame.stats = coding_stats_of(measured[i].decoded);
    frame.stats.bytes = measured[i].packet->bytes.size();
    frame.quality = measured[i].quality;
    frame.ms[kEncode] = encoding_ms / static_cast<double>(frames.size());
    frame.ms[kDecode] = measured[i].decoding_ms;
    frame.ms[kMeasure] = measured[i].measuring_ms;
  }
  return {};
}

}  // namespace wavebrook::preview
