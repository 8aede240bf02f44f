// Lets another program drive a decoder: packets go in, and frames come out one at a time.
#pragma once

#include "codec/core/decoder.h"
#include "codec/library/frame_outlet.h"

namespace wavebrook::library {

class PacketDecoder final : public FrameOutlet {
 public:
  using FrameOutlet::FrameOutlet;

  // Says whether it took the packet, which is then free again. If not, frames must be taken first.
  Result<bool> add(std::span<const uint8_t> packet, int64_t timestamp, Wait wait);
  Status flush() override;
  std::optional<OutgoingFrame> next() const override;
  // Gives the damage that came to light in the latest add() or flush().
  const std::vector<Damage>& damage() const { return damage_; }
  // Gives the timestamp of the latest packet.
  int64_t timestamp() const { return timestamp_; }

 private:
  void start_anew() override;
  Status drop_next() override;
  Status look_ahead();

  std::unique_ptr<Decoder> decoder_ = std::make_unique<Decoder>(stream());
  std::vector<Damage> damage_;
  int64_t timestamp_ = 0;
};

}  // namespace wavebrook::library
