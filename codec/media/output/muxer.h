// Writes one output file: a video track, and whatever other tracks of the input it can hold.
#pragma once

#include <map>

#include "codec/media/files/output_file.h"
#include "codec/media/output/segment_uid.h"
#include "codec/media/output/tracks/other_tracks.h"

namespace wavebrook::media {

class Muxer : Immovable {
 public:
  // `format` is FFmpeg's name for the container, and `video` has the codec's parameters.
  static Result<std::unique_ptr<Muxer>> open(const Destination& destination, const char* format,
                                             const AVCodecParameters& video, const Track& track,
                                             const Notifiers& notifiers);

  ~Muxer();

  // Says whether packets may wait for those of other tracks. If not, they are done with at once.
  bool interleaves() const { return !others_.is_empty(); }
  // Call before taking on a frame of this size. For a recording, it fails while there still is room
  // to finish.
  Status make_room(int64_t bytes) { return file_->reserve(stored_bytes(bytes)); }
  // Fails unless make_room() will pass for all these frames.
  Status check_room(std::span<const int64_t> sizes);
  // The packet's timestamps are in the track's time base.
  Status write_video(AvPacket packet);
  void end_video() { has_video_ended_ = true; }
  // Takes packets from Input::take_other_packets().
  Status write_others(std::vector<AvPacket> packets);
  // MXF holds all video back for which a track has no sound yet, so this gives it silence.
  Status fill_others_until(double seconds);
  // Gives the file its name, and returns its size.
  Result<int64_t> finish();

 private:
  bool is_format(std::string_view name) const;
  int64_t stored_bytes(int64_t packet_bytes) const;
  void tell_of_cut(const AVPacket& packet) const;
  Status write_header();
  Status add_video(const AVCodecParameters& video);
  Status write(AvPacket packet, const AVStream& stream, Rational time_base);

  Track track_;
  Notifiers notifiers_;
  std::unique_ptr<OutputFile> file_;
  AVFormatContext* container_ = nullptr;
  std::optional<SegmentUid> uid_;
  OtherTracks others_;
  double video_end_ = 0;  // The end is in seconds of the input.
  bool needs_fragments_ = false, has_video_ended_ = false;
  std::map<int, int64_t> last_times_;  // The times go by the output's stream index.
};

Result<AVStream*> add_stream(AVFormatContext* container, const AVCodecParameters& parameters,
                             Rational time_base);
// Starts a test file in memory, which a muxer may refuse for the track's parameters.
bool can_start(const char* format, const AVCodecParameters& codec, Rational time_base);

}  // namespace wavebrook::media
