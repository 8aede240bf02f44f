#include "codec/syntax/checksums.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <string>

namespace wavebrook {
namespace {

constexpr std::string_view kListTag = "WBck", kOpenListTag = "WBco";
constexpr size_t kWordBytes = 4;

void append_word(uint32_t value, std::string& data) {
  uint8_t bytes[kWordBytes];
  store_word(value, bytes);
  data.append(std::begin(bytes), std::end(bytes));
}

}  // namespace

uint32_t crc_of_unit(std::span<const uint8_t> unit, uint32_t before) {
  const std::span<const uint8_t> contents = unit.subspan(ParseInfo::kSize);
  return crc32_gzip_refl(crc32_gzip_refl(before, unit.data(), ParseInfo::kPreviousOffsetAt),
                         contents.data(), contents.size());
}

void append_sealed_unit(std::string_view data, std::vector<uint8_t>& units) {
  const size_t start = units.size();
  append_text_unit(std::string(data).append(kWordBytes, '\0'), units);
  const size_t seal = units.size() - kWordBytes;
  store_word(crc_of_unit(std::span(units).subspan(start, seal - start)), &units[seal]);
}

bool is_sealed(std::span<const uint8_t> unit) {
  return unit.size() >= ParseInfo::kSize + kWordBytes &&
         ParseCode{unit[ParseInfo::kCodeAt]} == ParseCode::kAuxiliaryData &&
         crc_of_unit(unit.first(unit.size() - kWordBytes)) ==
             load_word(unit.last(kWordBytes).data());
}

bool is_loss_mark(std::span<const uint8_t> unit) {
  return unit.size() == ParseInfo::kSize + kLossMark.size() + kWordBytes && is_sealed(unit) &&
         std::ranges::equal(unit.subspan(ParseInfo::kSize, kLossMark.size()), kLossMark);
}

std::vector<uint8_t> write_checksum_list(const ChecksumList& list) {
  std::string data(list.promises_end_mark ? kListTag : kOpenListTag);
  append_word(list.first, data);
  for (const uint32_t crc : list.crcs) append_word(crc, data);
  std::vector<uint8_t> unit;
  append_sealed_unit(data, unit);
  return unit;
}

std::optional<ChecksumList> read_checksum_list(std::span<const uint8_t> unit) {
  if (std::ssize(unit) < checksum_list_bytes(0)) return std::nullopt;
  const std::span<const uint8_t> tag = unit.subspan(ParseInfo::kSize, kListTag.size());
  const bool promises_end_mark = std::ranges::equal(tag, kListTag);
  if ((!promises_end_mark && !std::ranges::equal(tag, kOpenListTag)) || !is_sealed(unit))
    return std::nullopt;
  const size_t start = ParseInfo::kSize + kListTag.size();
  ChecksumList list{load_word(&unit[start]), {}, promises_end_mark};
  for (size_t at = start + kWordBytes; at + 2 * kWordBytes <= unit.size(); at += kWordBytes)
    list.crcs.push_back(load_word(&unit[at]));
  return list;
}

void set_promise_of_end_mark(std::span<uint8_t> packet, bool promises) {
  for (const std::span<uint8_t> unit : units_of(packet)) {
    std::optional<ChecksumList> list = read_checksum_list(unit);
    if (!list || list->promises_end_mark == promises) continue;
    list->promises_end_mark = promises;
    const std::vector<uint8_t> changed = write_checksum_list(*list);
    std::ranges::copy(std::span(changed).subspan(ParseInfo::kSize),
                      unit.begin() + ParseInfo::kSize);
  }
}

void reserve_checksums(int pictures, std::vector<uint8_t>& units) {
  const std::vector<uint8_t> blank = write_checksum_list({0, std::vector<uint32_t>(pictures)});
  units.insert(units.end(), blank.begin(), blank.end());
}

void fill_checksums(std::span<const std::span<uint8_t>> packets) {
  ChecksumList list;
  std::span<uint8_t> reserved;
  uint32_t crc = 0;
  for (const std::span<uint8_t> packet : packets) {
    for (const std::span<uint8_t> unit : units_of(packet)) {
      if (is_sealed(unit)) {
        reserved = unit;
        continue;
      }
      crc = crc_of_unit(unit, crc);
      if (!is_any_picture(ParseCode{unit[ParseInfo::kCodeAt]})) continue;
      if (list.crcs.empty()) list.first = load_word(&unit[ParseInfo::kSize]);
      list.crcs.push_back(crc);
      crc = 0;
    }
  }
  std::ranges::copy(write_checksum_list(list), reserved.begin());
}

}  // namespace wavebrook
