// Writes VC-2 packets to a bare stream or a container.
#pragma once

#include "codec/media/muxer.h"
#include "codec/syntax/parse_unit.h"

namespace wavebrook::media {

// FFmpeg's name for the container that the path's extension asks for.
Result<const char*> coded_container_for(const std::string& path);

class CodedOutput {
 public:
  // `written` is what the stream's own header says of the video.
  static Result<std::unique_ptr<CodedOutput>> open(const Destination& destination,
                                                   const Track& track, const VideoFormat& written,
                                                   Notify notify);

  // Links the units of one frame to those before, and writes them.
  Status write(std::span<uint8_t> units, int64_t timestamp);
  Status write_others(std::vector<Packet> packets) {
    return muxer_->write_others(std::move(packets));
  }
  // Ends the sequence, and returns the size of the file.
  Result<int64_t> finish();

 private:
  std::unique_ptr<Muxer> muxer_;
  Notify notify_;
  bool is_bare_ = false;
  int64_t frame_duration_ = 1;
  UnitLinker linker_;
  // Waits for the next frame, which gives its duration, or for the end of the sequence to join it.
  Packet held_;
};

}  // namespace wavebrook::media
