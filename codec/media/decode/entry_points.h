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

  // These two are for H.264 and HEVC. No other frame depends on a disposable packet.
  bool is_disposable(const AVPacket& packet) const;
  // Gives a packet whose slices end soon after their headers, or null if it has start codes.
  AvPacket cut_slices(const AVPacket& packet) const;

 private:
  using Bytes = std::span<const uint8_t>;
  struct NalUnit {
    Bytes framed, bytes;
    int type = 0;
    bool is_slice = false, is_parameter_set = false;
  };

  void set_extradata(Bytes extradata);
  std::vector<NalUnit> nal_units_of(Bytes bytes) const;
  std::optional<EntryPoint::Kind> inspect_nal_units(Bytes bytes);
  std::optional<EntryPoint::Kind> inspect_nal_unit(const NalUnit& unit);
  AvPacket with_parameter_sets(const AVPacket& packet) const;

  int codec_;
  size_t length_bytes_ = 0;  // A NAL unit's length takes so many bytes; 0 means start codes.
  int temporal_layers_ = 0;  // HEVC's record may state them.
  std::vector<uint8_t> new_extradata_;
  // Sets are kept by type, the order in which they depend on each other. The latest comes last.
  std::map<int, std::deque<std::vector<uint8_t>>> parameter_sets_;
};

}  // namespace wavebrook::media
