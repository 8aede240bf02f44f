#include "codec/library/packet_decoder.h"

namespace wavebrook::library {

Result<bool> PacketDecoder::add(std::span<const uint8_t> packet, int64_t timestamp, Wait wait) {
  if (packet.empty()) return bad_usage("the packet is empty");
  if (is_finished()) return bad_usage("the stream is finished");
  if (next()) return false;
  timestamp_ = timestamp;
  decoder_->submit(
      {.bytes = packet, .pts = timestamp, .is_packet = true, .may_wait = wait == Wait::kYes});
  WB_TRY(look_ahead());
  return true;
}

Status PacketDecoder::flush() {
  decoder_->flush();
  return look_ahead();
}

void PacketDecoder::start_anew() {
  decoder_ = std::make_unique<Decoder>(stream(), decoder_->buffers());
  damage_.clear();
}

std::optional<OutgoingFrame> PacketDecoder::next() const {
  const Decoded* decoded = decoder_->peek();
  if (decoded == nullptr) return std::nullopt;
  OutgoingFrame outgoing{decoded->frame, decoded->sequence.video};
  outgoing.frame.pts = decoded->pts.value_or(timestamp_);
  return outgoing;
}

Status PacketDecoder::drop_next() {
  WB_TRY(decoder_->collect());
  return decoder_->decode_ahead();
}

Status PacketDecoder::look_ahead() {
  WB_TRY(decoder_->decode_ahead());
  damage_ = decoder_->take_damage(true);
  return {};
}

}  // namespace wavebrook::library
