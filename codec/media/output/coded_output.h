// Writes VC-2 or Dirac packets to a bare stream or a container.
#pragma once

#include <deque>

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

struct PacketTiming {
  int64_t pts;
  // For the k-th packet, the k-th frame's PTS. The output takes the reorder delay off.
  int64_t dts;
  bool is_key = true;
};

class CodedOutput {
 public:
  // `notify` hears of what is lost, and `advise` of what players may get wrong.
  static Result<std::unique_ptr<CodedOutput>> open(const Destination& destination,
                                                   const Track& track, const CodedStream& coded,
                                                   Notify notify, const Notify& advise);

  // Links the units of one frame to those before, and writes them. With an owner, which it keeps
  // until the next frame, it may not need a copy.
  Status write(std::span<uint8_t> units, PacketTiming timing,
               std::shared_ptr<const void> owner = nullptr);
  // Adds units that are no frame to the latest packet.
  Status extend(std::vector<uint8_t> units);
  Status write_others(std::vector<Packet> packets) {
    return muxer_->write_others(std::move(packets));
  }
  // Ends the sequence. The last frame may last longer than the others.
  Status end(std::optional<int64_t> last_duration);
  // After that, it gives the file its name and returns its size.
  Result<int64_t> finish();

 private:
  std::unique_ptr<Muxer> muxer_;
  Notify notify_;
  std::string_view container_;
  std::optional<SteadyClock> clock_;  // For a bare stream.
  int64_t frame_duration_ = 1;
  int reorder_delay_ = 0;
  std::deque<int64_t> recent_dts_;  // The earliest is the DTS to write.
  ParseOffsets offsets_;
  // Waits for the next frame, which gives its duration, or for the end of the sequence to join it.
  Packet held_;
};

}  // namespace wavebrook::media
