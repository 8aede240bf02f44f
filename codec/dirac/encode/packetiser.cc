#include "codec/dirac/encode/packetiser.h"

#include "codec/syntax/checksums.h"

namespace wavebrook::dirac {
namespace {

void fill_lists(const CodedGop& gop, std::span<PictureUnits> packets) {
  for (size_t first = 0; first < packets.size();) {
    std::vector<std::span<uint8_t>> run;
    for (PictureUnits& packet : packets.subspan(first, gop.run_from(first)))
      run.emplace_back(packet.bytes);
    fill_checksums(run);
    first += run.size();
  }
}

}  // namespace

Result<CodedGop> read_gop(std::span<const std::span<const uint8_t>> units) {
  CodedGop gop;
  uint32_t first = 0;
  for (const std::span<const uint8_t> unit : units) {
    const std::optional<ParseInfo> info = read_parse_info(unit);
    if (!info || !is_core_picture(info->code)) return failure("a Dirac picture is missing");
    const auto [header, size] = WB_TRY(read_header(info->code, unit.subspan(ParseInfo::kSize)));
    if (gop.pictures.empty()) first = header.number;
    if (header.number - first >= units.size())
      return failure("picture {} is out of place", header.number);
    GopEntry entry{static_cast<int>(header.number - first), header.reference_count};
    for (int r = 0; r < header.reference_count; ++r) {
      entry.references[r] = static_cast<int>(header.number - first + header.references[r]);
      for (EncodedPicture& earlier : gop.pictures) {
        if (earlier.entry.frame == entry.references[r])
          earlier.entry.last_use = static_cast<int>(gop.pictures.size());
      }
    }
    const std::span<const uint8_t> body = unit.subspan(ParseInfo::kSize + size);
    gop.pictures.push_back({entry, {{body.begin(), body.end()}}});
  }
  return gop;
}

std::vector<PictureUnits> Packetiser::packetise(const CodedGop& gop, int64_t first) {
  std::vector<PictureUnits> packets;
  for (const EncodedPicture& picture : gop.pictures) {
    const GopEntry& entry = picture.entry;
    for (const EncodedPicture& other : gop.pictures) {
      if (other.entry.last_use == std::ssize(packets)) unused_.push_back(first + other.entry.frame);
    }
    PictureHeader header{
        .reference_count = entry.reference_count,
        .is_reference = entry.is_reference(),
        .number = static_cast<uint32_t>(first + entry.frame),
        .references = {entry.references[0] - entry.frame, entry.references[1] - entry.frame}};
    if (entry.is_reference() && !unused_.empty()) {
      header.retired = static_cast<int32_t>(unused_.front() - first - entry.frame);
      unused_.pop_front();
    }
    std::vector<uint8_t> bytes;
    if (entry.is_intra()) bytes = preamble_;
    if (entry.is_intra() && has_checksums_)
      reserve_checksums(static_cast<int>(gop.run_from(packets.size())), bytes);
    begin_unit(header.code(), write_header(header), picture.coded.body.size(), bytes);
    bytes.insert(bytes.end(), picture.coded.body.begin(), picture.coded.body.end());
    packets.push_back({entry.frame, header, std::move(bytes)});
  }
  if (has_checksums_) fill_lists(gop, packets);
  return packets;
}

}  // namespace wavebrook::dirac
