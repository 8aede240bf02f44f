// Writes one output file: a video track, and whatever other tracks of the input it can hold.
#pragma once

#include <map>

#include "codec/media/files/output_file.h"
#include "codec/media/labels.h"
#include "codec/media/output/sound_watch.h"
#include "codec/media/output/track_converter.h"

namespace wavebrook::media {

// A track holds what the video needs beside its samples.
struct Track {
  Labels labels;
  Rational time_base;
  const InputInfo* input = nullptr;  // If set, its other tracks and metadata are copied.
  int64_t origin = 0;       // The origin is taken off all timestamps, if the output starts midway.
  int64_t clock_start = 0;  // This many microseconds are taken off all timestamps too.
  std::string stamp;        // If it is not empty, the file is known again by this tag.
  std::vector<int> channels;  // See PictureRequest.
  bool is_copy = false;       // A copy is for viewing or editing, and need not keep all.
  bool hides_location = false;
};
inline constexpr const char* kStampKey = "WAVEBROOK_JOB";

class Muxer : Immovable {
 public:
  // `format` is FFmpeg's name for the container, and `video` has the codec's parameters.
  static Result<std::unique_ptr<Muxer>> open(const Destination& destination, const char* format,
                                             const AVCodecParameters& video, const Track& track,
                                             const Notifiers& notifiers);

  ~Muxer();

  // Says whether packets may wait for those of other tracks. If not, they are done with at once.
  bool interleaves() const { return !copies_.empty(); }
  // Call before taking on a frame of this size. For a live file, it fails while there still is room
  // to finish.
  Status make_room(int64_t bytes);
  // The packet's timestamps are in the track's time base.
  Status write_video(AvPacket packet);
  // Takes packets from Input::take_other_packets().
  Status write_others(std::vector<AvPacket> packets);
  // Gives the file its name, and returns its size.
  Result<int64_t> finish();

 private:
  struct Copy {
    AVStream* stream;
    Rational source_time_base;  // A converted track has its converter's time base.
    std::unique_ptr<TrackConverter> converter;
    SoundWatch watch;
  };

  Status write_header(bool is_live);
  Status add_video(const AVCodecParameters& video);
  Status add_other_tracks(const InputInfo& input);
  Status add_copy(const OtherTrack& track, const std::vector<int>& channels);
  Status write_other(AvPacket packet);
  Status write_converted(const Copy& copy, const AVPacket* packet);
  Status write(AvPacket packet, const AVStream& stream, Rational time_base);

  Track track_;
  Notifiers notifiers_;
  std::unique_ptr<OutputFile> file_;
  AVFormatContext* container_ = nullptr;
  std::map<int, Copy> copies_;         // The copies go by the input's stream index.
  std::map<int, int64_t> last_times_;  // The times go by the output's stream index.
};

// Starts a test file in memory, which a muxer may refuse for the track's parameters.
bool can_start(const char* format, const AVCodecParameters& codec, Rational time_base);

// Gives one frame's length in the track's time base, which is at least 1.
int64_t frame_duration(const Track& track);

}  // namespace wavebrook::media
