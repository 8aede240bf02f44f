#include "codec/syntax/preamble.h"

#include <sstream>

#include "codec/syntax/parse_unit.h"

namespace wavebrook {
namespace {

void read_colour(std::istream& text, VideoFormat& video) {
  uint32_t primaries = 0, matrix = 0, transfer = 0;
  bool is_full_range = false;
  text >> primaries >> matrix >> transfer >> is_full_range;
  const Colour colour{Primaries{primaries}, ColourMatrix{matrix}, Transfer{transfer}};
  if (!text || !colour.is_defined()) return;
  video.colour = colour;
  video.is_full_range = is_full_range;
}

}  // namespace

std::vector<uint8_t> write_preamble(const SequenceHeader& header, const VideoFormat& video,
                                    const VideoFormat& in_header, const AuxiliaryData& auxiliary) {
  std::vector<uint8_t> units = sequence_header_unit(header);
  const Colour& colour = video.colour;
  if (colour != in_header.colour || video.is_full_range != in_header.is_full_range) {
    append_text_unit(
        fmt::format("wavebrook-colour {} {} {} {:d}", static_cast<int>(colour.primaries),
                    static_cast<int>(colour.matrix), static_cast<int>(colour.transfer),
                    video.is_full_range),
        units);
  }
  if (const std::optional<SourceLayout>& source = auxiliary.source) {
    append_text_unit(
        fmt::format("wavebrook-source {} {:d}", source->pixel_format, source->sets_unused_bits),
        units);
  }
  return units;
}

void read_label(std::span<const uint8_t> data, Sequence& sequence) {
  constexpr size_t kMaxLabelBytes = 64;
  if (data.empty() || data[0] != 'w') return;
  std::istringstream text(
      std::string(data.begin(), data.begin() + std::min(data.size(), kMaxLabelBytes)));
  std::string kind;
  text >> kind;
  if (kind == "wavebrook-colour") read_colour(text, sequence.video);
  if (kind != "wavebrook-source") return;
  SourceLayout source;
  text >> source.pixel_format >> source.sets_unused_bits;
  if (text) sequence.source = source;
}

Result<Sequence> read_preamble(std::span<uint8_t> packet) {
  const auto parsed = WB_TRY(read_sequence_header(packet.subspan(ParseInfo::kSize)));
  Sequence sequence = WB_TRY(interpret(parsed.header));
  for (const std::span<uint8_t> unit : units_of(packet)) {
    if (ParseCode{unit[ParseInfo::kCodeAt]} == ParseCode::kAuxiliaryData)
      read_label(unit.subspan(ParseInfo::kSize), sequence);
  }
  return sequence;
}

}  // namespace wavebrook
