// Cuts frames of High Quality VC-2 into packets of whole slices.
#pragma once

#include "codec/rtp/payload.h"
#include "codec/vc2/picture_header.h"

namespace wavebrook::rtp {

class Packetiser {
 public:
  struct Setup {
    uint32_t ssrc = 0;
    uint32_t first_sequence = 0;
    size_t slice_cap = 0;  // The bytes of slices that a packet holds.
    // Fragments exist only from version 3, but FFmpeg decodes only version 2.
    bool says_version_3 = false;
    std::optional<SoundFormat> sound;
  };

  explicit Packetiser(const Setup& setup) : setup_(setup) {}

  // Takes the units of an encoder's packet. Checksums are left out, as a recording gets its own.
  Status add_frame(std::span<uint8_t> units, uint32_t timestamp, Datagrams& to);
  void end_sequence(Datagrams& to) { add({.code = ParseCode::kEndOfSequence}, to); }
  // Adds packets that hold nothing, until the count of all is a multiple.
  void pad(int multiple, Datagrams& to);

 private:
  Status add_sequence_header(Bytes body, Datagrams& to);
  void add_auxiliary(Bytes data, Datagrams& to);
  Status add_picture(Bytes body, Datagrams& to);
  Status add_slices(Payload fragment, Bytes bytes, int across, Datagrams& to);
  void add(Payload payload, Datagrams& to, bool marker = false);

  Setup setup_;
  int64_t packets_ = 0;
  uint32_t timestamp_ = 0;
  Sequence sequence_;
  std::vector<SliceSpan> slices_;
};

}  // namespace wavebrook::rtp
