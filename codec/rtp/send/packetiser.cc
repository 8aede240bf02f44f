#include "codec/rtp/send/packetiser.h"

#include <cmath>

#include "codec/syntax/checksums.h"

namespace wavebrook::rtp {

Status Packetiser::add_frame(Bytes units, uint32_t timestamp, Datagrams& to,
                             std::string_view timecode) {
  timestamp_ = timestamp;
  UnitReader reader(units);
  while (const std::optional<Unit> unit = reader.next()) {
    WB_TRY(unit->damage);
    const ParseCode code = unit->info.value().code;
    if (unit->sequence_header) add_sequence_header(*unit->sequence_header, to);
    if (unit->sequence_header && !timecode.empty()) add_label(timecode_label(timecode), to);
    if (code == ParseCode::kAuxiliaryData && !is_sealed(unit->bytes))
      add_auxiliary(unit->bytes.subspan(ParseInfo::kSize), to);
    if (is_any_picture(code) && code != ParseCode::kHqPicture)
      return failure("RTP carries only whole pictures of VC-2 High Quality");
    if (code == ParseCode::kHqPicture) WB_TRY(add_picture(*unit, reader.sequence().value(), to));
  }
  return {};
}

void Packetiser::pad(int multiple, Datagrams& to) {
  while (packets_ % multiple != 0)
    add({ParseCode::kPadding, Payload::kBeginsUnit | Payload::kEndsUnit}, to);
}

void Packetiser::add_sequence_header(SequenceHeader header, Datagrams& to) {
  if (setup_.says_version_3) header.major_version = 3;
  add({.code = ParseCode::kSequenceHeader, .data = write_sequence_header(header)}, to);
  if (!setup_.sound.empty()) add_label(sound_label(setup_.sound), to);
}

void Packetiser::add_label(const std::string& label, Datagrams& to) {
  add_auxiliary({reinterpret_cast<const uint8_t*>(label.data()), label.size()}, to);
}

// Our auxiliary units are short lines of text, so each fits one packet.
void Packetiser::add_auxiliary(Bytes data, Datagrams& to) {
  add({ParseCode::kAuxiliaryData, Payload::kBeginsUnit | Payload::kEndsUnit, data}, to);
}

Status Packetiser::add_picture(const Unit& unit, const Sequence& sequence, Datagrams& to) {
  const vc2::PictureHeader& picture = unit.picture_header.value();
  const vc2::PictureCoding& coding = unit.coding.value();
  Payload fragment{.code = ParseCode::kHqFragment,
                   .picture = picture.number,
                   .prefix_bytes = coding.syntax.prefix_bytes,
                   .size_scaler = coding.syntax.size_scaler};
  if (sequence.is_field_coded) fragment.flags = Payload::kIsField | picture.number % 2;
  if ((fragment.flags & Payload::kIsSecondField) != 0)
    timestamp_ += std::llround(kVideoClock / sequence.video.frame_rate.value() / 2);

  const std::vector<uint8_t> header = vc2::write_picture_header(
      ParseCode::kHqPicture, setup_.says_version_3 ? 3 : sequence.major_version, picture);
  fragment.data = Bytes(header).subspan(sizeof fragment.picture);
  add(fragment, to);
  return add_slices(fragment, unit, to);
}

Status Packetiser::add_slices(Payload fragment, const Unit& unit, Datagrams& to) {
  const std::vector<SliceSpan>& slices = unit.slices;
  const int across = unit.coding.value().geometry.slices.width;
  const int count = static_cast<int>(slices.size());
  int end = 0;
  while (end < count) {
    const int first = end;
    size_t size = 0;
    while (end < count && size + slices[end].size <= setup_.slice_cap) {
      size += slices[end].size;
      ++end;
    }
    if (end == first) {
      return failure("a slice has {} bytes, but a packet holds only {}; raise the MTU",
                     slices[first].size, setup_.slice_cap);
    }
    fragment.data = unit.bytes.subspan(slices[first].offset, size);
    fragment.slice_count = end - first;
    fragment.x = first % across;
    fragment.y = first / across;
    add(fragment, to, end == count);
  }
  return {};
}

void Packetiser::add(Payload payload, Datagrams& to, bool marker) {
  const uint32_t sequence = setup_.first_sequence + static_cast<uint32_t>(packets_);
  ++packets_;
  payload.high_sequence = sequence >> 16;
  to.begin(Port::kVideo,
           {marker, kVideoType, static_cast<uint16_t>(sequence), timestamp_, setup_.ssrc});
  write_payload(payload, to);
}

}  // namespace wavebrook::rtp
