// Each kind of input is a source of packets, and Input::open() chooses among them.
#pragma once

#include <stop_token>

#include "codec/media/files/input_file.h"
#include "codec/media/given_labels.h"
#include "codec/media/input/input_info.h"

namespace wavebrook::rtp {
class Receiver;
}

namespace wavebrook::media {

// Hints say what a file does not say of itself, and what is wanted of it.
struct InputHints {
  // Gives nothing if no rate is given.
  Result<std::optional<Rational>> parsed_rate() const;
  // Takes the status of opening the input. An input that was stopped before its first frame has not
  // failed.
  Status unless_stopped(const Status& opened) const {
    if (opened.ok() || !stop.stop_requested()) return opened;
    return {Status::Code::kStopped, "stopped before the first frame, so nothing is written"};
  }

  std::optional<Size> size;  // With a size, the input is bare samples.
  std::optional<std::string> pixel_format, rate;
  std::optional<int> programme;
  GivenLabels labels;
  bool copies_tracks = false;
  bool takes_captions = true;  // If not, those inside the pictures become no track.
  bool keeps_headers = false;  // If so, those of numbered images become an attachment.
  Foresight foresight;
  bool checks_crcs = true;
  // If so, the H.264 or HEVC of an MP4 is not decoded to learn its format, which stays unknown.
  bool is_cursory = false;
  bool skims = false;  // If so, only the times, sizes and flags of the video's packets are wanted.
  std::optional<std::string> identity;  // If set, the file must still have it. See identity_of().
  std::shared_ptr<rtp::Receiver> link;  // With a link, the path only names it.
  std::stop_token stop;                 // A request to stop counts as the end of the input.
};

// The state says how far reading has come.
struct InputState {
  std::optional<double> progress;    // This share of the input is read, if its size is known.
  int64_t packets_left = 0;          // The count is rough. A pipe is taken to be half over.
  std::optional<int64_t> video_end;  // Once all is read, the last frame ends at this timestamp.
  bool has_jumped = false;      // The clock has jumped, and later packets go on from where it was.
  bool has_crcs = false;        // The container's CRCs are being checked.
  bool has_slice_crcs = false;  // Those of FFV1 are being checked.
  bool has_damaged_slice = false;
  int64_t bytes = 0;  // The packets of all tracks count.
};

// A read holds one packet of the video, with all that was passed on the way to it.
struct VideoRead {
  AvPacket packet;                  // The packet is null at the end, and after a failure.
  std::optional<FileRange> unread;  // If set, the packet's bytes are still in the file.
  std::vector<AvPacket> other_packets;
  int64_t other_bytes = 0;
  std::vector<std::string> damage, losses, wrong_crcs;
  Status status;
  InputState state;
};

class PacketSource : Immovable {
 public:
  virtual ~PacketSource() = default;

  InputInfo& info() { return info_; }
  // read() is not called again after the end or a failure, until a seek. With `may_skim`, the bytes
  // of a large packet may be left in the file.
  virtual Status read(VideoRead& read, bool may_skim) = 0;
  // Goes to a decoding time or before it, or in a bare stream to a byte.
  virtual bool seek(int64_t /*position*/) { return false; }
  // Goes to about this share of the input's length, without an index.
  virtual bool seek_near(double /*share*/) { return false; }
  // Says whether a read would not have to wait for a pipe.
  virtual bool is_readable() const { return true; }
  // Ends a read that might wait for ever. Any thread may call it.
  virtual void interrupt() {}

 protected:
  InputInfo info_;
};

using OpenedSource = Result<std::unique_ptr<PacketSource>>;

class Demuxer;
OpenedSource open_container(std::unique_ptr<Demuxer> demuxer, const std::string& path,
                            const InputHints& hints);
OpenedSource open_bare_stream(std::unique_ptr<Demuxer> demuxer, const InputHints& hints);
OpenedSource open_images(ImageList images, const InputHints& hints);
OpenedSource open_link(const InputHints& hints);

}  // namespace wavebrook::media
