// An input gives packets: those of its main video, and those of the tracks that are copied.
#pragma once

#include <map>

#include "codec/media/input/packet_source.h"

namespace wavebrook::media {

// No frame comes out of a decoder later than this many packets after its own.
inline constexpr int kMaxReordered = 64;
// Sound may be stored up to so many seconds after its picture, as it is in MPEG's streams.
inline constexpr double kInterleavingSeconds = 2;

// Decoding can start at a seek point's packet.
struct SeekPoint {
  int64_t frame;     // This is the first frame that it gives, in display order.
  int64_t position;  // This is its decoding time, or in a bare stream its byte.
  int64_t pts;
  std::optional<double> share;  // If set, any key frame near this share of the input will do.
};

class Input : Immovable {
 public:
  // "-" is standard input. `on_damage` hears if the file turns out to be cut off or corrupt.
  static Result<std::unique_ptr<Input>> open(const std::string& path, Notify on_damage,
                                             const InputHints& hints = {});
  Input(std::unique_ptr<PacketSource> source, Notify on_damage)
      : source_(std::move(source)), on_damage_(std::move(on_damage)) {}

  const InputInfo& info() const { return source_->info(); }
  bool is_readable() const { return source_->is_readable(); }
  void interrupt() const { source_->interrupt(); }
  // `on_loss` hears at once, and from then on, of all that the input holds and does not give.
  void report_losses(Notify on_loss);

  // Reads and accepts the next packet of the video.
  Result<std::optional<AvPacket>> next();
  // Reads the next packet ahead of time, on any one thread. The sound, notes and progress that it
  // passes are held back until accept(), so that a read which is never used leaves no trace.
  VideoRead read(bool may_skim = false);
  // Takes reads in their order, and leaves them only their packets of video.
  void accept(VideoRead& read);
  VideoRead read_and_accept(bool may_skim = false);
  // No read may be under way during a seek. If the seek fails, the position is anywhere.
  bool seek(const SeekPoint& point);

  // The rest concerns the reads that have been accepted.
  const InputState& state() const { return state_; }
  // Fails if the end was neither the input's own nor due to its damage.
  const Status& status() const { return status_; }
  // Adds a track for the captions inside the pictures. No read may be under way.
  void declare_captions(Rational time_base);
  void add_captions(std::span<const uint8_t> bytes, int64_t pts);
  // Gives the packets of other tracks that start before this time. One may stand for a PacketSpool.
  std::vector<AvPacket> take_other_packets(double seconds);
  // Says whether more sound from before `end` may follow, once the video has been read so far.
  bool awaits_sound(double end, double video_seconds) const;
  // Drops those that are over by this time. One that spans it is needed by what follows.
  void skip_other_packets(double seconds);
  // Drops those that wait, and start at this time or later.
  void cut_other_packets(double seconds) { other_packets_ = take_other_packets(seconds); }
  // Tells `on_damage` of Matroska's CRCs that have failed. The video's own checksums are more
  // exact, so their reader calls this last.
  void report_wrong_crcs();

 private:
  std::unique_ptr<PacketSource> source_;
  Notify on_damage_;
  Notify on_loss_ = ignore_notice;
  bool has_reported_losses_ = false;

  // These three belong to the thread that reads.
  std::optional<VideoRead> sought_;
  InputState read_state_;
  bool has_ended_ = false;

  InputState state_;
  Status status_;
  std::vector<AvPacket> other_packets_;
  std::map<int, int64_t> track_ends_;  // The latest packet of each other track ends here.
  std::optional<double> sought_seconds_;
  std::vector<std::string> wrong_crcs_;
};

}  // namespace wavebrook::media
