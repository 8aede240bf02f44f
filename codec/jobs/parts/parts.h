// Splits a job into ranges of frames that machines can code apart.
#pragma once

#include "codec/jobs/encode.h"
#include "codec/jobs/parts/part_marks.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook {

struct PartPlan {
  PartManifest manifest;
  bool has_frames;  // There may be more parts than GOPs.
};

// Narrows the transcode to the part, whose edges are multiples of `gop`. `track` is the output's.
Result<PartPlan> plan_part(const EncodeRequest& request, Part part, Transcode& transcode,
                           const media::Track& track, int gop);

// Whether the file is that very part, and whole.
bool holds_part(const std::string& path, const PartManifest& manifest);

// A frame's packet as a single run would have written it, but for the links between units.
struct PartFrame {
  std::vector<uint8_t> units;
  media::PacketTiming timing;
};

class PartReader {
 public:
  // Reads up to the manifest.
  static Result<std::unique_ptr<PartReader>> open(const std::string& path);

  const PartManifest& manifest() const { return manifest_; }
  // Nothing at the end. Fails for a part that is damaged or cut off.
  Result<std::optional<PartFrame>> next();

 private:
  // Gathers the units before it.
  Result<PartMark> next_mark();

  std::unique_ptr<media::Input> input_;
  media::Packet packet_;
  UnitReader units_{[this] {
    return (packet_ = input_->read_video()) ? media::bytes_of(*packet_)
                                            : std::span<const uint8_t>();
  }};
  PartManifest manifest_;
  std::vector<uint8_t> gathered_;
  int64_t frames_ = 0;
};

}  // namespace wavebrook
