// Splits a job into ranges of frames that machines can code apart.
#pragma once

#include "codec/jobs/encode.h"
#include "codec/jobs/parts/part_marks.h"
#include "codec/pipeline/checked_units.h"

namespace wavebrook {

struct PartPlan {
  PartManifest manifest;
  bool has_frames;  // There may be more parts than GOPs.
};

// Narrows the transcode to the part, whose edges are multiples of `gop`. `track` is the output's.
Result<PartPlan> plan_part(const EncodeRequest& request, Part part, Transcode& transcode,
                           const media::Track& track, int gop);

// Nothing unless the file is that very part. Otherwise, whether it is whole.
std::optional<Status> check_part(const std::string& path, const PartManifest& manifest);

// A frame's packet as a single run would have written it, but for the links between units.
struct PartFrame {
  std::vector<uint8_t> units;
  media::PacketTiming timing;
};

class PartReader : Immovable {
 public:
  // Reads up to the manifest.
  static Result<std::unique_ptr<PartReader>> open(const std::string& path);

  const PartManifest& manifest() const { return manifest_; }
  // Whether it has frames that no checksum covers.
  bool lacks_checksums() const { return lacks_checksums_; }
  // Nothing at the end. Fails for a part that is damaged or cut off.
  Result<std::optional<PartFrame>> next();
  // After the end, if that of its last frame is unusual.
  std::optional<int64_t> last_duration() const { return last_duration_; }

 private:
  // Gathers the units before it.
  Result<PartMark> next_mark();
  void note_damage(const std::string& line);

  Status damage_;  // The first.
  std::unique_ptr<media::Input> input_;
  std::unique_ptr<CheckedUnits> units_;
  PartManifest manifest_;
  bool lacks_checksums_ = false;
  std::vector<uint8_t> gathered_;
  int64_t frames_ = 0;
  std::optional<int64_t> last_duration_;
};

}  // namespace wavebrook
