// The payload of a packet of VC-2 (RFC 8450) is one unit without its parse info.
#pragma once

#include <string>

#include "codec/rtp/packet.h"
#include "codec/rtp/sound_format.h"
#include "kernels/slices/decode/unpacker.h"

namespace wavebrook::rtp {

struct Payload {
  static constexpr int kSlicesHeaderSize = 20, kAuxiliaryHeaderSize = 8;
  static constexpr uint8_t kIsField = 0x02, kIsSecondField = 0x01;
  static constexpr uint8_t kBeginsUnit = 0x80, kEndsUnit = 0x40;

  // FFmpeg cuts a picture anywhere, and labels every piece as the first slice.
  bool may_be_cut() const { return slice_count == 1 && x == 0 && y == 0; }

  ParseCode code = ParseCode::kPadding;
  uint8_t flags = 0;
  Bytes data;
  // Only a fragment has the next six fields. One without slices holds the transform parameters.
  uint32_t picture = 0;
  uint32_t prefix_bytes = 0, size_scaler = 0;
  int slice_count = 0, x = 0, y = 0;
  uint16_t high_sequence = 0;  // FFmpeg leaves this upper half of the packet's number 0.
};

// Gives nothing if the payload is of no known kind, or its data is not what it says.
std::optional<Payload> read_payload(Bytes bytes);
// Adds the payload to the datagram that was begun last.
void write_payload(const Payload& payload, Datagrams& to);

// This auxiliary unit of ours tells a receiver without an SDP file of the sound tracks.
std::string sound_label(std::span<const SoundFormat> tracks);
// Gives no track for any other unit.
std::vector<SoundFormat> read_sound_label(Bytes data);

// This auxiliary unit of ours has the timecode of the frame that follows it.
std::string timecode_label(std::string_view timecode);
// Gives an empty text for any other unit.
std::string read_timecode_label(Bytes data);

}  // namespace wavebrook::rtp
