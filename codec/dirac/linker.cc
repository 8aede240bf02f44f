#include "codec/dirac/linker.h"

namespace wavebrook::dirac {

Result<CodedCell> unlink(std::span<const std::span<const uint8_t>> units) {
  CodedCell cell;
  uint32_t first = 0;
  for (const std::span<const uint8_t> unit : units) {
    const std::optional<ParseInfo> info = read_parse_info(unit);
    if (!info || !is_core_picture(info->code)) return failure("a Dirac picture is missing");
    const auto [header, size] = WB_TRY(read_header(info->code, unit.subspan(ParseInfo::kSize)));
    if (cell.pictures.empty()) first = header.number;
    if (header.number - first >= units.size())
      return failure("picture {} is out of place", header.number);
    Place place{static_cast<int>(header.number - first), header.reference_count};
    for (int r = 0; r < header.reference_count; ++r) {
      place.references[r] = static_cast<int>(header.number - first + header.references[r]);
      for (CodedPicture& earlier : cell.pictures) {
        if (earlier.place.frame == place.references[r])
          earlier.place.last_use = static_cast<int>(cell.pictures.size());
      }
    }
    const std::span<const uint8_t> body = unit.subspan(ParseInfo::kSize + size);
    cell.pictures.push_back({place, {body.begin(), body.end()}});
  }
  return cell;
}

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
    if (place.is_intra()) begin_unit(ParseCode::kSequenceHeader, sequence_header_, 0, bytes);
    begin_unit(header.code(), write_header(header), picture.body.size(), bytes);
    bytes.insert(bytes.end(), picture.body.begin(), picture.body.end());
    packets.push_back({place.frame, header, std::move(bytes)});
  }
  return packets;
}

}  // namespace wavebrook::dirac
