// Gives the packets of a file of sound that lies beside a scan's frames.
#pragma once

#include "codec/media/input/demuxer.h"

namespace wavebrook::media {

class SoundFile {
 public:
  static Result<SoundFile> open(const std::string& path);

  // The track has the index 1, as the frames have 0.
  OtherTrack track() const;
  double seconds() const;
  // Adds the packets that start before this time.
  Status read_before(double seconds, VideoRead& read);
  bool seek(double seconds);

 private:
  std::unique_ptr<Demuxer> demuxer_;
  const AVStream* stream_ = nullptr;
  double reached_ = 0;
};

}  // namespace wavebrook::media
