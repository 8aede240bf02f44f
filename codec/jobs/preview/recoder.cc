#include "codec/jobs/preview/recoder.h"

namespace wavebrook::preview {

Result<Gop> Recoder::encode(const EncoderPlan& plan, std::span<const PreviewFrame> frames) {
  if (!encoder_ || encoder_->plan().codec.index() != plan.codec.index())
    encoder_.emplace(stream_, plan, options_);
  Encoder& encoder = encoder_.value();
  encoder.replan(plan);
  for (const PreviewFrame& frame : frames) WB_TRY(encoder.submit(frame.filtered));
  WB_TRY(encoder.flush());
  Gop coded = WB_TRY(encoder.collect(Wait::kNo)).value();
  WB_TRY(encoder.collect(Wait::kNo));  // This call takes the flush out of the encoder's queue.
  return coded;
}

Status Recoder::recode(const EncoderPlan& plan, std::span<PreviewFrame> frames) {
  const Stopwatch encoding;
  const Gop coded = WB_TRY(encode(plan, frames));
  const double encoding_ms = encoding.ms();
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

Result<Totals> Recoder::appraise(EncoderPlan plan, std::span<const PreviewFrame> frames) {
  Totals totals{std::ssize(frames)};
  if (frames.empty()) return totals;
  auto* long_gop = std::get_if<dirac::Plan>(&plan.codec);
  if (long_gop != nullptr) long_gop->measures_quality = true;
  const Gop coded = WB_TRY(encode(plan, frames));
  for (const Packet& packet : coded) totals.bytes += std::ssize(packet.bytes);
  if (long_gop != nullptr) {
    for (const Packet& packet : coded) totals.quality += packet.quality;
  } else {
    for (const ReadBack::Measured& frame : WB_TRY(read_back_.measure(coded)))
      totals.quality += frame.quality;
  }
  return totals;
}

}  // namespace wavebrook::preview
