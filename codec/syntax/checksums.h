// Checksum lists are auxiliary data units by which a reader can tell that a stream is whole.
// docs/formats.md has their layout. One goes before each picture at which decoding can start, and
// lists the pictures up to the next such. So a long GOP pays for only one parse info.
#pragma once

#include "codec/syntax/parse_unit.h"

namespace wavebrook {

// Returns zlib's CRC-32, going on from `before`. It leaves out the previous offset, which belongs
// to the unit's place and not to its contents.
uint32_t crc_of_unit(std::span<const uint8_t> unit, uint32_t before = 0);

// A sealed unit is auxiliary data that ends in its own CRC. No picture's checksum covers it, so it
// may be added or taken out.
void append_sealed_unit(std::string_view data, std::vector<uint8_t>& units);
bool is_sealed(std::span<const uint8_t> unit);

// A sealed unit with this text says that the sequence was coded from a damaged source.
inline constexpr std::string_view kLossMark = "wavebrook-loss\n";
inline constexpr const char* kCodedFromDamage =
    "it was coded from a damaged source, so some of it is lost or wrong";
bool is_loss_mark(std::span<const uint8_t> unit);

// A list without pictures is the end mark: all pictures of the sequence have numbers below `first`.
struct ChecksumList {
  uint32_t end() const { return first + static_cast<uint32_t>(crcs.size()); }

  uint32_t first = 0;  // The list's lowest picture number is `first`.
  // Each CRC, in coding order, covers a picture and the unsealed units since the one before.
  std::vector<uint32_t> crcs;
  // With this promise, a sequence without an end mark is cut off. A bare stream cannot make it: it
  // holds no frame back to put the mark before, and FFmpeg's parser drops what follows the last.
  bool promises_end_mark = true;
};

constexpr int checksum_list_bytes(int pictures) {
  return static_cast<int>(ParseInfo::kSize) + 4 * (3 + pictures);
}
std::vector<uint8_t> write_checksum_list(const ChecksumList& list);
// Gives nothing for any other unit, and for a damaged list.
std::optional<ChecksumList> read_checksum_list(std::span<const uint8_t> unit);
// Changes the lists among a packet's units.
void set_promise_of_end_mark(std::span<uint8_t> packet, bool promises);

// Appends a list for fill_checksums() to complete.
void reserve_checksums(int pictures, std::vector<uint8_t>& units);
// Completes a reserved list, given the packets that hold it and its pictures.
void fill_checksums(std::span<const std::span<uint8_t>> packets);

}  // namespace wavebrook
