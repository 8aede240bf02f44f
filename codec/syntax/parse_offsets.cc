#include "codec/syntax/parse_offsets.h"

#include "codec/syntax/checksums.h"

namespace wavebrook {

void ParseOffsets::link(std::span<uint8_t> packet) {
  for (const std::span<uint8_t> unit : units_of(packet)) {
    store_word(last_size_, &unit[ParseInfo::kPreviousOffsetAt]);
    last_size_ = unit.size();
    if (const std::optional<ChecksumList> list = read_checksum_list(unit))
      end_number_ = list->end();
  }
}

std::vector<uint8_t> ParseOffsets::end_of_sequence(std::span<const uint8_t> latest) {
  std::vector<uint8_t> units(latest.begin(), latest.end());
  if (!latest.empty()) last_size_ = load_word(&latest[ParseInfo::kPreviousOffsetAt]);
  std::vector<uint8_t> marks;
  if (end_number_) marks = write_checksum_list({*end_number_});
  if (marks_loss_) append_sealed_unit(kLossMark, marks);
  std::ptrdiff_t place = std::ssize(units);
  for (const std::span<uint8_t> unit : units_of(units)) {
    if (is_any_picture(ParseCode{unit[ParseInfo::kCodeAt]})) place = unit.data() - units.data();
  }
  units.insert(units.begin() + place, marks.begin(), marks.end());
  link(units);
  begin_unit(ParseCode::kEndOfSequence, {}, 0, units);
  store_word(last_size_, &units[units.size() - ParseInfo::kSize + ParseInfo::kPreviousOffsetAt]);
  *this = {};
  return units;
}

}  // namespace wavebrook
