// Writes the list that FFmpeg's framemd5 muxer does for rawvideo. MD5 is slow, so any thread may
// add a picture, and they may come in any order.
#pragma once

#include <map>
#include <mutex>

#include "codec/media/files/raw_output.h"
#include "codec/media/output/muxer.h"

namespace wavebrook::media {

class FrameMd5 {
 public:
  // Lists the pictures numbered from `first` up to `end`, with times as the track has them.
  static Result<std::shared_ptr<FrameMd5>> create(const Destination& destination,
                                                  const Track& track, int64_t first, int64_t end);

  // A picture that has been added before is passed over.
  Status add(int64_t number, int64_t pts, const AVFrame& picture);
  Status add(int64_t number, int64_t pts, Size size, std::span<const uint8_t> bytes);
  Status finish();

 private:
  struct Line {
    int64_t time;  // The time counts frames.
    Size size;
    size_t bytes;
    std::string md5;
  };

  Status write(const Line& line);

  std::string path_;
  VideoFormat video_;
  double frames_per_tick_ = 1, first_frame_ = 0;
  int64_t end_ = 0;

  std::mutex mutex_;
  RawOutput file_;
  int64_t next_ = 0;
  std::map<int64_t, Line> waiting_;
  std::optional<int64_t> last_time_;
};

}  // namespace wavebrook::media
