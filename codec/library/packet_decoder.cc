#include "codec/library/packet_decoder.h"

namespace wavebrook::library {

Result<bool> PacketDecoder::add(std::span<const uint8_t> packet, int64_t timestamp, Wait wait) {
  if (packet.empty()) return bad_usage("the packet is empty");
  if (is_finished()) return bad_usage("the stream is finished");
  if (next() != nullptr) return false;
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

// Damage to Dirac shows only in decoding. VC-2's frames can wait until they are taken.
Status PacketDecoder::refill() {
  while (ready().empty() || (decoder_->is_long_gop() &&
                             ready().size() < frames_to_hold(ready().back().video.picture))) {
    std::optional<Decoded> decoded = WB_TRY(decoder_->collect());
    if (!decoded) break;
    decoded->frame.pts = decoded->pts.value_or(timestamp_);
    ready().push_back({decoded->frame, decoded->sequence.video});
  }
  return {};
}

Status PacketDecoder::look_ahead() {
  WB_TRY(refill());
  damage_ = decoder_->take_damage(true);
  return {};
}

}  // namespace wavebrook::library
