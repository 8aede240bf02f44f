#include "codec/rtp/send/packetiser.h"

#include <cmath>

#include "codec/syntax/checksums.h"
#include "kernels/slices/decode/finder.h"

namespace wavebrook::rtp {

Status Packetiser::add_frame(std::span<uint8_t> units, uint32_t timestamp, Datagrams& to) {
  timestamp_ = timestamp;
  for (const Bytes unit : units_of(units)) {
    const ParseCode code{unit[ParseInfo::kCodeAt]};
    const Bytes body = unit.subspan(ParseInfo::kSize);
    if (code == ParseCode::kSequenceHeader) WB_TRY(add_sequence_header(body, to));
    if (code == ParseCode::kAuxiliaryData && !is_sealed(unit)) add_auxiliary(body, to);
    if (code == ParseCode::kHqPicture) WB_TRY(add_picture(body, to));
  }
  return {};
}

void Packetiser::pad(int multiple, Datagrams& to) {
  while (packets_ % multiple != 0)
    add({ParseCode::kPadding, Payload::kBeginsUnit | Payload::kEndsUnit}, to);
}

Status Packetiser::add_sequence_header(Bytes body, Datagrams& to) {
  SequenceHeader header = WB_TRY(read_sequence_header(body)).header;
  sequence_ = WB_TRY(interpret(header));
  if (setup_.says_version_3) header.major_version = 3;
  add({.code = ParseCode::kSequenceHeader, .data = write_sequence_header(header)}, to);
  if (!setup_.sound) return {};
  const std::string label = sound_label(*setup_.sound);
  add_auxiliary({reinterpret_cast<const uint8_t*>(label.data()), label.size()}, to);
  return {};
}

// Ours are short lines of text.
void Packetiser::add_auxiliary(Bytes data, Datagrams& to) {
  add({ParseCode::kAuxiliaryData, Payload::kBeginsUnit | Payload::kEndsUnit, data}, to);
}

Status Packetiser::add_picture(Bytes body, Datagrams& to) {
  const auto parsed =
      WB_TRY(vc2::read_picture_header(ParseCode::kHqPicture, sequence_.major_version, body));
  const vc2::PictureCoding coding =
      WB_TRY(interpret(parsed.header.parameters.value(), false, sequence_));
  Payload fragment{.code = ParseCode::kHqFragment,
                   .picture = parsed.header.number,
                   .prefix_bytes = coding.syntax.prefix_bytes,
                   .size_scaler = coding.syntax.size_scaler};
  if (sequence_.is_field_coded) fragment.flags = Payload::kIsField | parsed.header.number % 2;
  if ((fragment.flags & Payload::kIsSecondField) != 0)
    timestamp_ += std::llround(kVideoClock / sequence_.video.frame_rate.value() / 2);

  const std::vector<uint8_t> header = vc2::write_picture_header(
      ParseCode::kHqPicture, setup_.says_version_3 ? 3 : sequence_.major_version, parsed.header);
  fragment.data = Bytes(header).subspan(sizeof fragment.picture);
  add(fragment, to);

  slices_.clear();
  if (!find_slices(
          coding.syntax, 0, coding.geometry.slice_count(), parsed.size,
          [&](size_t /*size*/) { return body; }, slices_))
    return failure("the picture is cut off");
  return add_slices(fragment, body, coding.geometry.slices.width, to);
}

Status Packetiser::add_slices(Payload fragment, Bytes bytes, int across, Datagrams& to) {
  const int count = static_cast<int>(slices_.size());
  for (int first = 0, end = 0; first < count; first = end) {
    size_t size = 0;
    while (end < count && size + slices_[end].size <= setup_.slice_cap) size += slices_[end++].size;
    if (end == first) {
      return failure("a lossless slice has {} bytes, but a packet holds only {}; raise --mtu",
                     slices_[first].size, setup_.slice_cap);
    }
    fragment.data = bytes.subspan(slices_[first].offset, size);
    fragment.slice_count = end - first;
    fragment.x = first % across;
    fragment.y = first / across;
    add(fragment, to, end == count);
  }
  return {};
}

void Packetiser::add(Payload payload, Datagrams& to, bool marker) {
  const uint32_t sequence = setup_.first_sequence + static_cast<uint32_t>(packets_++);
  payload.high_sequence = sequence >> 16;
  to.begin(Port::kVideo,
           {marker, kVideoType, static_cast<uint16_t>(sequence), timestamp_, setup_.ssrc});
  write_payload(payload, to);
}

}  // namespace wavebrook::rtp
