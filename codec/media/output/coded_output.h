// Writes VC-2 or Dirac packets to a bare stream or a container.
#pragma once

#include "codec/core/decode_clock.h"
#include "codec/media/output/sink.h"
#include "codec/media/output/steady_clock.h"
#include "codec/syntax/parse_offsets.h"

namespace wavebrook::media {

struct CodedStream {
  VideoFormat video;      // This is what the stream's own header says.
  int reorder_delay = 0;  // A picture may be coded this many frames after it is due to be shown.
  bool is_rgb = false;
  bool has_colour_label = false;  // The stream itself labels what its header cannot say.
};

// A bare stream gets each frame at once. A container holds one back.
class CodedOutput final : public PacketSink {
 public:
  static Result<std::unique_ptr<CodedOutput>> open(const Destination& destination,
                                                   const Track& track, const CodedStream& coded,
                                                   const Notifiers& notifiers);

  Status check_room(std::span<const int64_t> sizes) override { return muxer_->check_room(sizes); }
  Status write(std::span<uint8_t> units, PacketTiming timing,
               std::shared_ptr<const void> owner) override;
  // Adds units that are no frame to the latest packet.
  Status extend(std::vector<uint8_t> units);
  Status write_others(std::vector<AvPacket> packets) override {
    return muxer_->write_others(std::move(packets));
  }
  void mark_loss() override { offsets_.mark_loss(); }
  // Further frames start a new sequence.
  Status end(std::optional<int64_t> last_duration) override;
  Result<int64_t> finish() override { return muxer_->finish(); }

 private:
  Status write_bare(std::span<uint8_t> units);

  std::unique_ptr<Muxer> muxer_;
  Notify notify_;
  SinkKind kind_{};
  std::optional<SteadyClock> clock_;  // Only a bare stream has a clock.
  int64_t frame_duration_ = 1;
  DecodeClock decode_clock_;
  int64_t latest_time_ = 0;  // The frame that is shown last so far has this PTS.
  ParseOffsets offsets_;
  bool is_open_ = false;  // A sequence has begun.
  // This packet waits for the next frame, which gives its duration, or for the end of the sequence
  // to join it.
  AvPacket held_;
};

}  // namespace wavebrook::media
