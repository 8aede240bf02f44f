// Finds the packets at which a fresh decoder can start, and give exactly the frames of a decoder
// that has seen all. A demuxer's key flag promises less than that.
#pragma once

#include <deque>
#include <map>

#include "codec/media/decode/ffmpeg_decoder.h"

namespace wavebrook::media {

// From the frame in this packet on, in display order, all frames are exact.
struct EntryPoint {
  enum class Kind {
    kStart,     // The input starts, or a seek ends. Whatever comes out first belongs here.
    kKey,       // The decoder must be flushed for a key frame.
    kIdr,       // H.264's IDR needs no flush, after which FFmpeg would reopen the hardware.
    kRecovery,  // H.264's open GOP starts. The frames that are shown before it seem damaged.
  };

  NumberedPacket first;  // The parameter sets so far are put in front of the packet.
  Kind kind = Kind::kStart;
};

bool is_intra_only(const AVCodecParameters& video);

class EntryFinder {
 public:
  explicit EntryFinder(const AVCodecParameters& video);
  static bool knows(const AVCodecParameters& video);

  // Takes every packet, in order.
  std::optional<EntryPoint> inspect(const NumberedPacket& packet);

 private:
  using Bytes = std::span<const uint8_t>;

  void set_extradata(Bytes extradata);
  std::optional<EntryPoint::Kind> inspect_nal_units(Bytes bytes);
  std::optional<EntryPoint::Kind> inspect_nal_unit(Bytes framed, Bytes unit);
  AvPacket with_parameter_sets(const AVPacket& packet) const;

  int codec_;
  size_t length_bytes_ = 0;  // A NAL unit's length takes so many bytes; 0 means start codes.
  std::vector<uint8_t> new_extradata_;
  // Sets are kept by type, the order in which they depend on each other. The latest comes last.
  std::map<int, std::deque<std::vector<uint8_t>>> parameter_sets_;
};

}  // namespace wavebrook::media
