// An input file as packets: those of its main video, and those of tracks that are copied.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "codec/core/notes.h"
#include "codec/media/files/input_file.h"
#include "codec/media/handles.h"
#include "codec/media/input/discontinuities.h"
#include "codec/media/input/image_sequence.h"
#include "codec/media/input/matroska.h"
#include "codec/media/input/programme.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::rtp {
class Receiver;
}

namespace wavebrook::media {

class FrameFeed;

// What becomes of the tracks beside the video. In some formats, one may start anywhere unannounced.
enum class OtherTracks {
  kDropped,
  kCopied,           // But for one that starts late.
  kCopiedOrRestart,  // One that starts late fails the reading, with Status::Code::kLateTrack.
  kSearchedFor,      // Opening reads the whole file, and so knows them all.
};

// What a file does not say of itself, and what is wanted of it.
struct InputHints {
  std::optional<Size> size;  // If it is given, the input is bare samples.
  std::optional<std::string> pixel_format, rate;
  std::optional<int> programme;
  OtherTracks other_tracks = OtherTracks::kDropped;
  std::shared_ptr<rtp::Receiver>
      link;                         // If it is given, it is the input, and the path only its name.
  std::shared_ptr<FrameFeed> feed;  // Likewise, for frames of the size and format above.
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
                                             const InputHints& hints = {});

  Input(Notify on_damage, OtherTracks other_tracks)
      : on_damage_(std::move(on_damage)), other_tracks_(other_tracks) {}
  ~Input();

  // It hears at once, and from then on, of all that the input holds and does not give.
  void report_losses(Notify on_loss);

  // Whether the video is VC-2 or Dirac. Its packets then are bytes for our own reader, cut
  // anywhere.
  bool holds_dirac() const;
  bool holds_ffv1() const;
  // Whether it is such a stream without a container.
  bool is_bare() const { return is_bare_; }
  bool is_image_sequence() const;
  // Null unless they are numbered by their own names.
  ImageSequence* images() const { return images_.get(); }
  // By the start of FFmpeg's name.
  bool is_format(std::string_view name) const;
  bool is_uncompressed() const;
  bool holds_linear_light() const;
  bool is_file() const { return is_file_; }
  // Bare streams have none, whatever FFmpeg makes up for them.
  bool has_timestamps() const;

  // Whether the clock has jumped so far. Later packets are moved to go on from where it was.
  bool has_jumped() const { return reached_.has_jumped; }
  std::optional<std::string> tag(const char* key) const;

  // If it fails, the position is anywhere.
  bool seek(const SeekPoint& point);
  // Null at the end, and after a failure.
  AvPacket read_video();
  // Fails if the end was not the input's own, or its damage.
  const Status& status() const { return reached_.status; }
  // The same, but all that it passes counts as read only after catch_up(), which goes one such
  // call further. Until then it shows in no other track, progress or note.
  AvPacket read_ahead();
  void catch_up();
  // Makes the next read quick, and changes nothing else. It leaves pipes alone.
  void prefetch();
  int64_t other_bytes_ahead() const { return other_bytes_ahead_; }
  // The same as read_video(), but it leaves the bytes of a large packet in the file if it can.
  struct Skimmed {
    AvPacket packet;
    std::optional<FileRange> unread;
  };
  Skimmed skim_video();
  // Whether reading would not have to wait for a pipe.
  bool is_readable() const { return !file_ || file_->is_readable(); }
  // Reads up to the next packet of video, and so past the sound that follows the latest.
  void look_ahead();
  // Any thread may call it. It ends a pipe or a link, for which reading might wait for ever.
  void interrupt() const;
  // The packets of other tracks that reading has passed, and that start before this time. One may
  // stand for a PacketSpool.
  std::vector<AvPacket> take_other_packets(double seconds);

  // Of the video's timestamps, in seconds.
  Rational time_base() const;
  // In microseconds. A broadcast's clock starts anywhere; that of any other input starts at 0.
  int64_t clock_start() const;
  // The time that players show for a timestamp of the video.
  double seconds_at(int64_t pts) const;
  std::optional<double> seconds_of(const AVPacket& packet) const;
  // Once all is read: the timestamp at which the last frame ends, if that is known.
  std::optional<int64_t> video_end() const;
  // Tells `on_damage` of Matroska's CRCs that have failed so far. The video's own checksums are
  // more exact, so their reader calls this last.
  void report_wrong_crcs();
  // For a reader that will not report them.
  void skip_crcs() { matroska_.reset(); }
  // Whether any have been checked.
  bool has_crcs() const { return matroska_ && matroska_->has_crcs(); }
  // The share of the file that has been read, if its size is known.
  std::optional<double> progress() const { return reached_.progress; }
  // Of video, roughly. A pipe is taken to be half over.
  int64_t packets_left() const;

  const AVFormatContext& container() const { return *container_; }
  AVStream& video() const { return *video_; }
  // The others of its programme.
  const std::vector<const AVStream*>& tracks() const { return tracks_; }
  bool has_sound() const;
  // The video's labels as the container gave them, before a decoder could change them.
  const AVCodecParameters& declared() const { return *declared_; }

 private:
  // What reading a packet of video has passed.
  struct Passage {
    std::vector<AvPacket> other_packets;
    std::optional<double> progress;
    bool has_jumped = false;
    std::vector<std::string> damage, losses, wrong_crcs;
    Status status;
    int64_t other_bytes = 0;
  };

  Status open_container(const std::string& path, const InputHints& hints);
  Status open_link(std::shared_ptr<rtp::Receiver> link);
  Status choose_video();
  Status inspect_streams();
  int probe();
  void list_tracks();
  void inspect_matroska(const std::string& path);
  bool may_hide_tracks() const { return is_format("mpeg") || is_format("flv"); }
  bool is_bare_samples() const {
    return is_format("yuv4mpegpipe") || is_format("rawvideo") || is_format("v210");
  }

  Result<AvPacket> read_next(Passage& passage);
  Result<AvPacket> read_bare();
  Result<AvPacket> demux_video(Passage& passage);
  void inspect_video(const AVPacket& packet, Passage& passage) const;
  Result<AvPacket> demux(Passage& passage);
  Result<AvPacket> receive(Passage& passage);
  Status keep_other(AvPacket packet, Passage& passage);
  Status check_end(int result) const;
  void note_extent(const AVPacket& packet);
  // Whether the file is shorter than its Matroska header or its MP4 index says.
  bool is_cut_off() const;
  std::string early_end(int result) const;
  bool lacks_avi_frames() const;
  std::optional<double> share_read() const;
  bool is_video_at(int64_t position) const;

  Notify on_damage_;
  Notify on_loss_ = ignore_notice;
  OtherTracks other_tracks_;
  std::unique_ptr<ImageSequence> images_;
  std::shared_ptr<InputFile> file_;  // Only for pipes, and where video may be uncompressed.
  std::shared_ptr<rtp::Receiver> link_;
  AVFormatContext* container_ = nullptr;
  AVStream* video_ = nullptr;
  std::optional<Matroska> matroska_;
  std::optional<Programme> programme_;
  std::vector<const AVStream*> tracks_;
  Owned<AVCodecParameters> declared_;
  int64_t size_ = 0;                // Of a file, when it was opened.
  std::optional<bool> is_cut_off_;  // If the file states its length.
  AvPacket next_video_;
  std::optional<AvPacket> prefetched_;  // Its passage is the last of those ahead.
  std::deque<Passage> ahead_;
  int64_t other_bytes_ahead_ = 0;
  Passage reached_;  // With the packets that have not been taken.
  Discontinuities discontinuities_;
  int64_t end_position_ = 0;  // These two are the furthest that any packet has reached.
  std::optional<double> end_seconds_;
  std::optional<int64_t> video_end_;
  int64_t video_packets_ = 0, packet_bytes_ = 0;  // So far. The bytes are of all tracks.
  bool is_file_ = false;
  bool is_bare_ = false;
  bool has_ended_ = false;
};

// Such as "track 1 (aac audio)".
std::string track_name(const AVStream& stream);
std::span<const uint8_t> bytes_of(const AVPacket& packet);
std::optional<int64_t> pts_of(const AVPacket& packet);

}  // namespace wavebrook::media
