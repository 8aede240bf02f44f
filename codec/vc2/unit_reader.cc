#include "codec/vc2/unit_reader.h"

#include <algorithm>
#include <cstring>

#include "codec/syntax/preamble.h"
#include "kernels/slices/decode/finder.h"

namespace wavebrook {
namespace {

// No header is longer: that of a picture has at most 33 numbers of 65 bits.
constexpr size_t kMaxHeaderSize = ParseInfo::kSize + 320;

}  // namespace

void UnitReader::append(SharedBytes bytes, bool ends_unit) {
  is_complete_ = ends_unit;
  if (bytes.empty()) return;
  if (rest_.empty() && bytes.owner) {
    rest_ = std::move(bytes);
    return;
  }
  if (!joined_) joined_ = std::make_shared<std::vector<uint8_t>>(rest_.begin(), rest_.end());
  joined_->insert(joined_->end(), bytes.begin(), bytes.end());
  rest_ = {*joined_, joined_};
}

std::optional<Unit> UnitReader::next() {
  if (!is_complete_ && rest_.size() < wanted_) return std::nullopt;
  wanted_ = unseen_ = 0;
  return stray_ ? skip_to_next_unit() : try_unit();
}

std::optional<Unit> UnitReader::try_unit() {
  require(ParseInfo::kSize);
  if (rest_.empty() || wanted_ > 0) return std::nullopt;
  Unit unit{.offset = offset_, .info = read_parse_info(rest_)};
  const ParseCode code = unit.info ? unit.info->code : ParseCode::kPadding;
  if (code == ParseCode::kSequenceHeader) unit.damage = read_sequence_header(unit);
  if (is_core_picture(code)) unit.damage = measure_core_picture(unit);
  if (is_picture(code) || is_fragment(code)) unit.damage = read_picture(unit);
  const bool has_contents = unit.size > 0;
  if (!has_contents && unit.info) measure_other(unit);
  // A header may seem damaged only because it is not all there, and likewise its unit's end.
  if (!unit.damage.ok()) require(std::max(unseen_, has_contents ? 0 : kMaxHeaderSize));
  if (wanted_ > 0) return std::nullopt;

  if (unit.size == 0) {
    if (unit.info && unit.damage.ok()) unit.damage = failure("the unit does not end where it says");
    stray_ = std::move(unit);
    return skip_to_next_unit();
  }
  if (has_contents || code == ParseCode::kAuxiliaryData || code == ParseCode::kPadding)
    unit.bytes = {rest_.first(unit.size), rest_.owner};
  if (code == ParseCode::kAuxiliaryData && sequence_)
    read_label(unit.bytes.subspan(ParseInfo::kSize), *sequence_);
  skip(unit.size);
  return unit;
}

Status UnitReader::read_sequence_header(Unit& unit) {
  const auto parsed = WB_TRY(wavebrook::read_sequence_header(rest_.subspan(ParseInfo::kSize)));
  unit.sequence_header = parsed.header;
  const Sequence sequence = WB_TRY(interpret(parsed.header));
  const size_t size = ParseInfo::kSize + parsed.size;
  // A header that parses to another length than it claims has lost or gained some bits.
  if (size != unit.info->next_offset && !is_boundary(size)) {
    return failure("the sequence header does not fill its unit");
  }
  if (sequence_ && sequence_->picture_format() != sequence.picture_format())
    fragment_coding_.reset();
  sequence_ = sequence;
  unit.size = size;
  return {};
}

Status UnitReader::choose_coding(Unit& unit) {
  const vc2::PictureHeader& header = *unit.picture_header;
  if (header.parameters) {
    fragment_coding_.reset();
    unit.coding = WB_TRY(interpret(*header.parameters, is_low_delay(unit.info->code), *sequence_));
    if (header.fragment) fragment_coding_ = unit.coding;
    return {};
  }
  if (!fragment_coding_) return failure("the first fragment of the picture is missing");
  const Size slices = fragment_coding_->geometry.slices;
  const int64_t first = int64_t{header.fragment->y} * slices.width + header.fragment->x;
  if (header.fragment->x >= static_cast<uint32_t>(slices.width) ||
      first + header.fragment->slice_count > slices.area()) {
    return failure("the fragment's slices lie outside the picture");
  }
  unit.first_slice = static_cast<int>(first);
  unit.coding = fragment_coding_;
  return {};
}

// The slices say where a picture ends, and so does its parse info. Either may be damaged, and the
// parse info may hold 0, so the one that leads to another unit is believed.
Status UnitReader::read_picture(Unit& unit) {
  if (!sequence_) return failure("no sequence header precedes the picture");
  const auto parsed = WB_TRY(vc2::read_picture_header(unit.info->code, sequence_->major_version,
                                                      rest_.subspan(ParseInfo::kSize)));
  unit.picture_header = parsed.header;
  WB_TRY(choose_coding(unit));

  const size_t body = ParseInfo::kSize + parsed.size;
  const size_t claimed = unit.info->next_offset;
  const bool is_credible = is_credible_size(claimed, body);
  if (wanted_ > 0) return {};
  const size_t limit = is_credible ? claimed : max_unit_size();
  const MoreBytes more = [&](size_t size) {
    if (size <= limit) require(size);
    return rest_.first(std::min(rest_.size(), limit));
  };
  const int count = parsed.header.fragment ? static_cast<int>(parsed.header.fragment->slice_count)
                                           : unit.coding->geometry.slice_count();
  unit.slices.reserve(std::min<size_t>(count, rest_.size()));
  const std::optional<size_t> end =
      find_slices(unit.coding->syntax, unit.first_slice, count, body, more, unit.slices);
  // Where the two disagree, the mere end of the bytes so far proves nothing.
  if (end && *end != claimed && claimed != 0) require(*end + kParsePrefix.size());
  if (end && is_boundary(*end)) {
    unit.size = *end;
    return {};
  }
  unit.size = is_credible ? claimed : find_boundary(ParseInfo::kSize, limit);
  if (end == claimed && claimed <= unit.size) {  // The damage lies after this unit.
    unit.size = claimed;
    return {};
  }
  std::erase_if(unit.slices,
                [&](SliceSpan slice) { return slice.offset + slice.size > unit.size; });
  if (std::ssize(unit.slices) == count) return failure("the slices do not fill the unit");
  return failure("only {} of {} slices are there", unit.slices.size(), count);
}

// Only decoding shows whether a Dirac picture's data is whole.
Status UnitReader::measure_core_picture(Unit& unit) {
  if (!sequence_) return failure("no sequence header precedes the picture");
  const size_t claimed = unit.info->next_offset;
  const bool is_credible = is_credible_size(claimed, ParseInfo::kSize);
  unit.size = is_credible ? claimed : find_boundary(ParseInfo::kSize, max_unit_size());
  if (!is_credible && claimed != 0) return failure("the unit does not end where it says");
  return {};
}

// The size stays 0 unless the unit ends where its parse info claims.
void UnitReader::measure_other(Unit& unit) {
  const ParseCode code = unit.info->code;
  if (!is_defined(code))
    unit.damage = failure("parse code 0x{:02X} is not defined", static_cast<int>(code));
  const size_t claimed = unit.info->unit_size();
  if (code == ParseCode::kEndOfSequence || is_credible_size(claimed, ParseInfo::kSize))
    unit.size = claimed;
}

std::optional<Unit> UnitReader::skip_to_next_unit() {
  Unit& unit = stray_.value();
  const size_t count = find_boundary(unit.size == 0 ? 1 : 0, SIZE_MAX);
  const bool has_found = wanted_ == 0;
  unit.size += count;
  skip(count);
  if (!has_found) return std::nullopt;
  if (!unit.info) unit.damage = failure("{} bytes belong to no unit", unit.size);
  return std::exchange(stray_, std::nullopt);
}

void UnitReader::require(size_t count) {
  if (rest_.size() < count && !is_complete_ && wanted_ == 0) wanted_ = count;
}

void UnitReader::skip(size_t count) {
  rest_ = count < rest_.size() ? SharedBytes(rest_.subspan(count), rest_.owner) : SharedBytes();
  joined_.reset();
  offset_ += count;
  wanted_ = searched_ = scanned_ = 0;
}

size_t UnitReader::max_unit_size() const {
  return sequence_ ? sequence_->max_unit_size() : Sequence().max_unit_size();
}

// A damaged length may point far ahead. So the bytes that it asks for are awaited in steps, and
// are searched for the unit's true end meanwhile.
bool UnitReader::is_credible_size(size_t size, size_t min_size) {
  if (size < min_size || size > max_unit_size()) return false;
  if (size > rest_.size() && !is_complete_) {
    if (has_successor()) return false;
    require(std::min(size, 2 * rest_.size()));
  }
  return is_boundary(size);
}

// Says whether the bytes so far hold a parse info that points back to this unit.
bool UnitReader::has_successor() {
  scanned_ = std::max<size_t>(scanned_, ParseInfo::kSize);
  while (scanned_ + ParseInfo::kSize <= rest_.size()) {
    const std::optional<ParseInfo> info = read_parse_info(rest_.subspan(scanned_));
    if (info && info->previous_offset == scanned_) return true;
    const std::span<const uint8_t> later = rest_.subspan(scanned_ + 1);
    const void* next = std::memchr(later.data(), kParsePrefix[0], later.size());
    scanned_ = next != nullptr ? static_cast<const uint8_t*>(next) - rest_.data() : rest_.size();
  }
  return false;
}

// Says whether a unit starts there, as far as the bytes so far show.
bool UnitReader::is_boundary(size_t position) {
  require(position);
  if (rest_.size() < position) return false;
  unseen_ = std::max(unseen_, position + kParsePrefix.size());
  const size_t length = std::min(rest_.size() - position, kParsePrefix.size());
  return std::equal(kParsePrefix.begin(), kParsePrefix.begin() + length, rest_.data() + position);
}

// Gives the first place from `from` on that looks like a unit, or else `limit` or the end of the
// stream.
size_t UnitReader::find_boundary(size_t from, size_t limit) {
  if (wanted_ > 0) return 0;
  for (size_t position = std::max(from, std::min(searched_, limit)); position < limit; ++position) {
    require(position + ParseInfo::kSize);
    if (wanted_ > 0) {
      searched_ = position;
      return position;
    }
    if (position >= rest_.size()) return rest_.size();
    if (rest_[position] != kParsePrefix[0]) continue;
    const std::optional<ParseInfo> info = read_parse_info(rest_.subspan(position));
    if (info && is_defined(info->code)) return position;
  }
  return limit;
}

}  // namespace wavebrook
