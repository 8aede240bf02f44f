#include "codec/syntax/parse_unit.h"

#include <algorithm>

namespace wavebrook {
namespace {

constexpr std::string_view kUnknown = "unknown";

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
  return ParseInfo{static_cast<ParseCode>(bytes[ParseInfo::kCodeAt]),
                   load_word(&bytes[ParseInfo::kNextOffsetAt]),
                   load_word(&bytes[ParseInfo::kPreviousOffsetAt])};
}

void begin_unit(ParseCode code, std::span<const uint8_t> header, size_t payload_size,
                std::vector<uint8_t>& stream) {
  const size_t start = stream.size();
  stream.resize(start + ParseInfo::kSize + header.size());
  uint8_t* unit = &stream[start];
  std::copy(kParsePrefix.begin(), kParsePrefix.end(), unit);
  unit[ParseInfo::kCodeAt] = static_cast<uint8_t>(code);
  if (code != ParseCode::kEndOfSequence) {
    store_word(ParseInfo::kSize + header.size() + payload_size, unit + ParseInfo::kNextOffsetAt);
  }
  std::copy(header.begin(), header.end(), unit + ParseInfo::kSize);
}

}  // namespace wavebrook
