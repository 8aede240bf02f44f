#include "codec/syntax/parse_unit.h"

#include <algorithm>

namespace wavebrook {
namespace {

constexpr int kCodeAt = 4;
constexpr int kNextOffsetAt = 5;
constexpr int kPreviousOffsetAt = 9;
constexpr std::string_view kUnknown = "unknown";

uint32_t load_offset(const uint8_t* bytes) {
  return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

void store_offset(uint32_t offset, uint8_t* bytes) {
  for (int i = 0; i < 4; ++i) bytes[i] = offset >> (24 - 8 * i);
}

}  // namespace

std::string_view name_of(ParseCode code) {
  switch (code) {
    case ParseCode::kSequenceHeader:
      return "sequence-header";
    case ParseCode::kEndOfSequence:
      return "end-of-sequence";
    case ParseCode::kAuxiliaryData:
      return "auxiliary-data";
    case ParseCode::kPadding:
      return "padding";
    case ParseCode::kLdPicture:
      return "ld-picture";
    case ParseCode::kLdFragment:
      return "ld-fragment";
    case ParseCode::kHqPicture:
      return "hq-picture";
    case ParseCode::kHqFragment:
      return "hq-fragment";
  }
  if (!is_core_picture(code)) return kUnknown;
  return static_cast<int>(code) % 4 == 0 ? "intra-picture" : "inter-picture";
}

bool is_defined(ParseCode code) { return name_of(code) != kUnknown; }

std::optional<ParseInfo> read_parse_info(std::span<const uint8_t> bytes) {
  if (bytes.size() < ParseInfo::kSize ||
      !std::equal(kParsePrefix.begin(), kParsePrefix.end(), bytes.begin())) {
    return std::nullopt;
  }
  return ParseInfo{static_cast<ParseCode>(bytes[kCodeAt]), load_offset(&bytes[kNextOffsetAt]),
                   load_offset(&bytes[kPreviousOffsetAt])};
}

void begin_unit(ParseCode code, std::span<const uint8_t> header, size_t payload_size,
                std::vector<uint8_t>& stream) {
  const size_t start = stream.size();
  stream.resize(start + ParseInfo::kSize + header.size());
  uint8_t* unit = &stream[start];
  std::copy(kParsePrefix.begin(), kParsePrefix.end(), unit);
  unit[kCodeAt] = static_cast<uint8_t>(code);
  if (code != ParseCode::kEndOfSequence) {
    store_offset(ParseInfo::kSize + header.size() + payload_size, unit + kNextOffsetAt);
  }
  std::copy(header.begin(), header.end(), unit + ParseInfo::kSize);
}

void ParseOffsets::link(std::span<uint8_t> packet) {
  for (size_t unit = 0; unit < packet.size(); unit += last_size_) {
    store_offset(last_size_, &packet[unit + kPreviousOffsetAt]);
    last_size_ = load_offset(&packet[unit + kNextOffsetAt]);
  }
}

std::vector<uint8_t> ParseOffsets::end_of_sequence() {
  std::vector<uint8_t> unit;
  begin_unit(ParseCode::kEndOfSequence, {}, 0, unit);
  store_offset(last_size_, &unit[kPreviousOffsetAt]);
  last_size_ = 0;
  return unit;
}

}  // namespace wavebrook
