#include "codec/core/read_back.h"

namespace wavebrook {

Result<std::vector<ReadBack::Measured>> ReadBack::measure(const Gop& gop) {
  std::vector<Measured> frames(gop.size());
  for (const Packet& packet : gop) {
    frames.at(packet.number - gop[0].number).packet = &packet;
    decoder_.submit({{packet.bytes, packet.owner}, std::nullopt, !keeps_slices_});
  }
  decoder_.flush();
  for (Measured& frame : frames) WB_TRY(about_frame(frame.packet->number, measure_next(frame)));
  WB_TRY(decoder_.collect());  // This call takes the flush out of the decoder's queue.
  return frames;
}

Status ReadBack::measure_next(Measured& frame) {
  const Stopwatch stopwatch;
  std::optional<Decoded> decoded = WB_TRY(decoder_.collect());
  frame.decoding_ms = stopwatch.ms();
  std::vector<Damage> damage = decoder_.take_damage();
  // A GOP alone lacks the start and the end of its sequence.
  std::erase_if(damage, std::mem_fn(&Damage::is_discontinuity));
  if (!decoded || !damage.empty()) {
    return mismatch("it cannot be decoded again: {}",
                    damage.empty() ? "it is missing" : damage[0].message);
  }
  frame.decoded = std::move(*decoded);
  const PictureView& source = frame.packet->source.on(stream_);
  const PictureView& picture = frame.decoded.frame.on(stream_);
  if (picture.format != source.format)
    return mismatch("it decodes as {}", describe(picture.format));
  frame.quality = WB_TRY(meter_.measure(source, picture));
  frame.measuring_ms = stopwatch.ms() - frame.decoding_ms;
  return {};
}

}  // namespace wavebrook
