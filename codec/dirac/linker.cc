#include "codec/dirac/linker.h"

namespace wavebrook::dirac {

std::vector<Packet> Linker::link(const CodedCell& cell, int64_t first) {
  std::vector<Packet> packets;
  for (const CodedPicture& picture : cell.pictures) {
    const Place& place = picture.place;
    for (const CodedPicture& other : cell.pictures) {
      if (other.place.last_use == std::ssize(packets)) unused_.push_back(first + other.place.frame);
    }
    PictureHeader header{
        .reference_count = place.reference_count,
        .is_reference = place.is_reference(),
        .number = static_cast<uint32_t>(first + place.frame),
        .references = {place.references[0] - place.frame, place.references[1] - place.frame}};
    if (place.is_reference() && !unused_.empty()) {
      header.retired = static_cast<int32_t>(unused_.front() - first - place.frame);
      unused_.pop_front();
    }
    std::vector<uint8_t> bytes;
    if (place.is_intra()) begin_unit(ParseCode::kSequenceHeader, plan_.sequence_header, 0, bytes);
    begin_unit(header.code(), write_header(header), picture.body.size(), bytes);
    bytes.insert(bytes.end(), picture.body.begin(), picture.body.end());
    packets.push_back({place.frame, header, std::move(bytes)});
  }
  return packets;
}

}  // namespace wavebrook::dirac
