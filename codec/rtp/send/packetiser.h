// Cuts frames of High Quality VC-2 into packets of whole slices.
#pragma once

#include "codec/rtp/payload.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook::rtp {

class Packetiser {
 public:
  struct Setup {
    uint32_t ssrc = 0;
    uint32_t first_sequence = 0;
    size_t slice_cap = 0;  // A packet holds this many bytes of slices.
    // Fragments exist only from version 3, but FFmpeg decodes only version 2.
    bool says_version_3 = false;
    std::vector<SoundFormat> sound;
  };

  explicit Packetiser(Setup setup) : setup_(std::move(setup)) {}

  // Takes the units of an encoder's packet. Checksums are left out, as a recording gets its own.
  Status add_frame(Bytes units, uint32_t timestamp, Datagrams& to, std::string_view timecode = {});
  void end_sequence(Datagrams& to) { add({.code = ParseCode::kEndOfSequence}, to); }
  // Adds packets that hold nothing, until the count of all is a multiple.
  void pad(int multiple, Datagrams& to);

 private:
  void add_sequence_header(SequenceHeader header, Datagrams& to);
  void add_label(const std::string& label, Datagrams& to);
  void add_auxiliary(Bytes data, Datagrams& to);
  Status add_picture(const Unit& unit, const Sequence& sequence, Datagrams& to);
  Status add_slices(Payload fragment, const Unit& unit, Datagrams& to);
  void add(Payload payload, Datagrams& to, bool marker = false);

  Setup setup_;
  int64_t packets_ = 0;
  uint32_t timestamp_ = 0;
};

}  // namespace wavebrook::rtp
