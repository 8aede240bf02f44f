// One file of a recording holds a stretch of a link's time, and verifies by itself.
#pragma once

#include <cmath>

#include "codec/media/input/link.h"
#include "codec/media/output/coded_output.h"

namespace wavebrook {

// All times are seconds from the link's first frame.
class RecordedFile : Immovable {
 public:
  // Writes the first frame too.
  static Result<std::unique_ptr<RecordedFile>> open(const media::Destination& destination,
                                                    rtp::LinkFrame first, bool adds_checksums,
                                                    const Notifiers& notifiers);

  const VideoFormat& video() const { return video_; }
  // Says whether the file has the tracks for this frame's sound.
  bool suits(const rtp::LinkFrame& frame) const;

  Status write(rtp::LinkFrame frame);
  // Takes the part of the sound that lies within the file's time.
  Status write(const rtp::LinkSound& sound);
  // No frame follows, but the sound up to this time may.
  Status end_at(double time);
  // Says whether the file has ended, and its sound has come or is overdue at this time.
  bool is_complete(double time) const;
  // Takes the status of the job, and gives the file's size.
  Result<int64_t> finish(const Status& status);

 private:
  Status open_output(std::span<uint8_t> units);
  // Numbers the pictures, and adds the gap mark and the checksums.
  void prepare(rtp::LinkFrame& frame);

  media::Destination destination_;
  bool adds_checksums_ = true;
  Notifiers notifiers_;
  media::InputInfo info_;
  VideoFormat video_;
  int64_t first_pts_ = 0;
  double start_ = 0, end_ = INFINITY;
  int64_t frames_ = 0;
  std::optional<uint32_t> first_number_;
  std::vector<rtp::SoundFormat> sound_;
  std::vector<bool> has_all_sound_;  // Each track has an entry.
  std::unique_ptr<media::CodedOutput> output_;
};

}  // namespace wavebrook
