// Splits a job into ranges of frames that machines can code apart.
#pragma once

#include "codec/jobs/encode.h"
#include "codec/jobs/parts/part_marks.h"
#include "codec/pipeline/checked_units.h"

namespace wavebrook {

// Narrows the job to the request's part, whose edges are multiples of `gop`. `track` is the
// output's. A part has no frames if there are more parts than GOPs.
Result<PartManifest> select_part(const EncodeRequest& request, Job& job, const media::Track& track,
                                 int gop);

// Gives nothing unless the file is that very part, and otherwise says whether it will do.
std::optional<Status> check_part(const std::string& path, const PartManifest& manifest);

// A part's frame is the packet that a single run would write, but for the links between units.
struct PartFrame {
  std::vector<uint8_t> units;
  media::PacketTiming timing;
};

class PartReader : Immovable {
 public:
  // Reads up to the manifest.
  static Result<std::unique_ptr<PartReader>> open(const std::string& path);

  const PartManifest& manifest() const { return manifest_; }
  // Says whether the part has frames that no checksum covers.
  bool lacks_checksums() const { return lacks_checksums_; }
  // Fails for a part that is damaged or cut off.
  Result<std::optional<PartFrame>> next();
  // Once all is read, gives the last frame's duration if that is unusual.
  std::optional<int64_t> last_duration() const { return last_duration_; }

 private:
  // Gathers the units before the mark.
  Result<PartMark> next_mark();
  void note_damage(const std::string& line);

  Status damage_;  // Only the first damage is kept.
  std::unique_ptr<media::Input> input_;
  std::unique_ptr<CheckedUnits> units_;
  PartManifest manifest_;
  bool lacks_checksums_ = false;
  std::vector<uint8_t> gathered_;
  int64_t frames_ = 0;
  std::optional<int64_t> last_duration_;
};

}  // namespace wavebrook
