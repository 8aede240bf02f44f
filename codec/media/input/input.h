// An input file as packets: those of its main video, and those of tracks that are copied.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "codec/core/notify.h"
#include "codec/media/files/input_file.h"
#include "codec/media/handles.h"
#include "codec/media/input/discontinuities.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

// What a file without a header cannot say of itself.
struct RawFormat {
  std::optional<Size> size;  // If it is given, the input is bare samples.
  std::optional<std::string> pixel_format, rate;
};

// A packet from which decoding can start.
struct SeekPoint {
  int64_t frame;     // The first that it gives, in display order.
  int64_t position;  // Its decoding time, or in a bare stream its byte.
  int64_t pts;
};

class Input : Immovable {
 public:
  // "-" is standard input. `on_damage` hears if the file turns out to be cut off or corrupt.
  static Result<std::unique_ptr<Input>> open(const std::string& path, Notify on_damage,
                                             const RawFormat& raw = {});

  explicit Input(Notify on_damage) : on_damage_(std::move(on_damage)) {}
  ~Input();

  // Whether the video is VC-2 or Dirac. Its packets then are bytes for our own reader, cut
  // anywhere.
  bool holds_dirac() const;
  // Whether it is such a stream without a container.
  bool is_bare() const { return is_bare_; }
  bool is_image_sequence() const;
  // Bare streams have none, whatever FFmpeg makes up for them.
  bool has_timestamps() const;

  // Whether the clock has jumped back so far. Later packets are moved to go on from where it was.
  bool has_jumped() const { return discontinuities_.has_jumped(); }
  std::optional<std::string> tag(const char* key) const;

  // If it fails, the position is anywhere.
  bool seek(const SeekPoint& point);
  // Null at the end.
  Packet read_video();
  // Reads up to the next packet of video, and so past the sound that follows the latest.
  void look_ahead();
  // Any thread may call it. It ends a pipe, for which reading might wait for ever.
  void interrupt() const {
    if (file_) file_->interrupt();
  }
  // The packets of other tracks that reading has passed, and that start before this time.
  std::vector<Packet> take_other_packets(double seconds);

  // Of the video's timestamps, in seconds.
  Rational time_base() const;
  // The share of the file that has been read, if its size is known.
  std::optional<double> progress() const;

  const AVFormatContext& container() const { return *container_; }
  AVStream& video() const { return *video_; }
  // The video's labels as the container gave them, before a decoder could change them.
  const AVCodecParameters& declared() const { return *declared_; }

 private:
  Status open_container(const std::string& path, const RawFormat& raw);
  Status choose_video();
  Status inspect_streams();
  Packet read_bare();
  Packet demux_video();
  void note_extent(const AVPacket& packet);
  void report_early_end(int result);

  Notify on_damage_;
  std::unique_ptr<InputFile> file_;  // Only for pipes and uncompressed video.
  AVFormatContext* container_ = nullptr;
  AVStream* video_ = nullptr;
  Owned<AVCodecParameters> declared_;
  Packet next_video_;
  std::vector<Packet> other_packets_;
  Discontinuities discontinuities_;
  int64_t end_position_ = 0;  // These two are the furthest that any packet has reached.
  std::optional<double> end_seconds_;
  bool is_bare_ = false;
  bool has_ended_ = false;
};

std::span<const uint8_t> bytes_of(const AVPacket& packet);
std::optional<int64_t> pts_of(const AVPacket& packet);

}  // namespace wavebrook::media
