// The parse info that opens every unit of a VC-2 or Dirac stream.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace wavebrook {

enum class ParseCode : uint8_t {
  kSequenceHeader = 0x00,
  kEndOfSequence = 0x10,
  kAuxiliaryData = 0x20,
  kPadding = 0x30,
  kLdPicture = 0xC8,
  kLdFragment = 0xCC,
  kHqPicture = 0xE8,
  kHqFragment = 0xEC,
};

// Gives "unknown" for any but the codes above and those of core pictures.
std::string_view name_of(ParseCode code);

constexpr bool is_picture(ParseCode code) {
  return code == ParseCode::kLdPicture || code == ParseCode::kHqPicture;
}
constexpr bool is_fragment(ParseCode code) {
  return code == ParseCode::kLdFragment || code == ParseCode::kHqFragment;
}
constexpr bool is_low_delay(ParseCode code) {
  return code == ParseCode::kLdPicture || code == ParseCode::kLdFragment;
}
// Dirac's own pictures, which have whole bands instead of slices. The code's bits say which kind.
constexpr bool is_core_picture(ParseCode code) {
  const int bits = static_cast<int>(code) & ~0x04;
  return (bits >= 0x08 && bits <= 0x0A) || bits == 0x48;
}
constexpr bool is_predicted(ParseCode code) {
  return is_core_picture(code) && (static_cast<int>(code) & 3) != 0;
}
constexpr bool is_any_picture(ParseCode code) { return is_picture(code) || is_core_picture(code); }
bool is_defined(ParseCode code);

// A word has four bytes, the most significant first.
inline uint32_t load_word(const uint8_t* bytes) {
  return uint32_t{bytes[0]} << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}
inline void store_word(uint32_t value, uint8_t* bytes) {
  for (int i = 0; i < 4; ++i) bytes[i] = value >> (24 - 8 * i);
}

inline constexpr std::array<uint8_t, 4> kParsePrefix = {'B', 'B', 'C', 'D'};

struct ParseInfo {
  static constexpr uint32_t kSize = 13;
  static constexpr int kCodeAt = 4, kNextOffsetAt = 5, kPreviousOffsetAt = 9;

  // An end of sequence has no next unit to point to.
  size_t unit_size() const { return code == ParseCode::kEndOfSequence ? kSize : next_offset; }

  ParseCode code = ParseCode::kPadding;
  uint32_t next_offset = 0;
  uint32_t previous_offset = 0;
};

// Gives nothing if the bytes are too few, or do not begin with the prefix.
std::optional<ParseInfo> read_parse_info(std::span<const uint8_t> bytes);

// Appends a parse info and `header`. The caller adds `payload_size` bytes to finish the unit.
void begin_unit(ParseCode code, std::span<const uint8_t> header, size_t payload_size,
                std::vector<uint8_t>& stream);

// Appends an auxiliary data unit.
inline void append_text_unit(std::string_view text, std::vector<uint8_t>& stream) {
  begin_unit(ParseCode::kAuxiliaryData,
             {reinterpret_cast<const uint8_t*>(text.data()), text.size()}, 0, stream);
}

// The bytes last as long as any copy of their owner. Without an owner they are only borrowed.
struct SharedBytes : std::span<const uint8_t> {
  SharedBytes() = default;
  SharedBytes(std::span<const uint8_t> bytes, std::shared_ptr<const void> their_owner = nullptr)
      : span(bytes), owner(std::move(their_owner)) {}
  // For bytes that are sure to outlast all use of them, so that nobody need copy them.
  static SharedBytes lasting(std::span<const uint8_t> bytes) {
    return {bytes, std::shared_ptr<const void>(std::shared_ptr<void>(), bytes.data())};
  }

  std::shared_ptr<const void> owner;
};

inline ParseCode code_of(std::span<const uint8_t> unit) {
  return ParseCode{unit[ParseInfo::kCodeAt]};
}

// Splits a packet as its parse infos say, up to the first that does not fit. Only UnitReader gets
// past damage.
template <class Bytes>
auto units_of(Bytes&& packet) {
  std::span<std::remove_pointer_t<decltype(packet.data())>> rest(packet);
  std::vector<decltype(rest)> units;
  while (const std::optional<ParseInfo> info = read_parse_info(rest)) {
    if (info->unit_size() < ParseInfo::kSize || info->unit_size() > rest.size()) break;
    units.push_back(rest.first(info->unit_size()));
    rest = rest.subspan(info->unit_size());
  }
  return units;
}

}  // namespace wavebrook
