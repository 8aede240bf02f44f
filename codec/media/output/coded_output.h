// Writes VC-2 or Dirac packets to a bare stream or a container.
#pragma once

#include "codec/core/decode_clock.h"
#include "codec/media/output/packet_sink.h"
#include "codec/media/output/steady_clock.h"
#include "codec/syntax/parse_offsets.h"

namespace wavebrook::media {

// FFmpeg's name for the container that the path's extension asks for.
Result<const char*> coded_container_for(const std::string& path);

bool is_bare_output(const std::string& path);
bool output_holds_rotation(const std::string& path);

struct CodedStream {
  VideoFormat video;      // As its own header has it.
  int reorder_delay = 0;  // By how many frames a picture may be coded after it is due to be shown.
  bool is_rgb = false;
  bool has_colour_label = false;  // Of its own, for what the header cannot say.
};

// A bare stream gets each frame at once. A container holds one back.
class CodedOutput final : public PacketSink {
 public:
  // `notify` hears of what is lost, and `advise` of what players may get wrong.
  static Result<std::unique_ptr<CodedOutput>> open(const Destination& destination,
                                                   const Track& track, const CodedStream& coded,
                                                   Notify notify, const Notify& advise);

  Status write(std::span<uint8_t> units, PacketTiming timing,
               std::shared_ptr<const void> owner) override;
  // Adds units that are no frame to the latest packet.
  Status extend(std::vector<uint8_t> units);
  Status write_others(std::vector<AvPacket> packets) override {
    return muxer_->write_others(std::move(packets));
  }
  // Further frames start a new sequence.
  Status end(std::optional<int64_t> last_duration) override;
  Result<int64_t> finish() override { return muxer_->finish(); }

 private:
  Status write_bare(std::span<uint8_t> units);

  std::unique_ptr<Muxer> muxer_;
  Notify notify_;
  std::string_view container_;
  std::optional<SteadyClock> clock_;  // For a bare stream.
  int64_t frame_duration_ = 1;
  DecodeClock decode_clock_;
  int64_t latest_time_ = 0;  // The PTS of the frame that is shown last so far.
  ParseOffsets offsets_;
  bool is_open_ = false;  // Whether a sequence has begun.
  // Waits for the next frame, which gives its duration, or for the end of the sequence to join it.
  AvPacket held_;
};

}  // namespace wavebrook::media
