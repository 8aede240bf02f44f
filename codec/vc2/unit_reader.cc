#include "codec/vc2/unit_reader.h"

#include <algorithm>

#include "kernels/slices/finder.h"

namespace wavebrook::vc2 {
namespace {

// No header is longer: that of a picture has at most 33 numbers of 65 bits.
constexpr size_t kMaxHeaderSize = ParseInfo::kSize + 320;
constexpr size_t kSkipStep = 1 << 16;

}  // namespace

std::optional<Unit> UnitReader::next() {
  const std::span<const uint8_t> start = window_.peek(ParseInfo::kSize);
  if (start.empty()) return std::nullopt;
  Unit unit{.offset = window_.offset(), .info = read_parse_info(start)};
  if (!unit.info) {
    skip_to_next_unit(unit);
    unit.damage = failure("{} bytes belong to no unit", unit.size);
    return unit;
  }
  const ParseCode code = unit.info->code;
  const bool has_header = code == ParseCode::kSequenceHeader || is_picture(code) ||
                          is_fragment(code) || is_core_picture(code);
  if (!has_header) {
    unit.damage = skip_body(unit);
    return unit;
  }
  unit.damage = code == ParseCode::kSequenceHeader ? read_sequence_header(unit)
                : is_core_picture(code)            ? measure_core_picture(unit)
                                                   : read_picture(unit);
  if (unit.size == 0) {
    static_cast<void>(skip_body(unit));
  } else {
    unit.bytes = window_.peek(unit.size).first(unit.size);
    window_.skip(unit.size);
  }
  return unit;
}

Status UnitReader::read_sequence_header(Unit& unit) {
  const auto parsed = WB_TRY(
      wavebrook::read_sequence_header(window_.peek(kMaxHeaderSize).subspan(ParseInfo::kSize)));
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
  const PictureHeader& header = *unit.picture_header;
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
  const auto parsed =
      WB_TRY(read_picture_header(unit.info->code, sequence_->major_version,
                                 window_.peek(kMaxHeaderSize).subspan(ParseInfo::kSize)));
  unit.picture_header = parsed.header;
  WB_TRY(choose_coding(unit));

  const size_t body = ParseInfo::kSize + parsed.size;
  const size_t claimed = unit.info->next_offset;
  const bool is_credible = claimed >= body && claimed <= max_unit_size() && is_boundary(claimed);
  const size_t limit = is_credible ? claimed : max_unit_size();
  const MoreBytes more = [&](size_t size) {
    const std::span<const uint8_t> bytes = window_.peek(size <= limit ? size : 0);
    return bytes.first(std::min(bytes.size(), limit));
  };
  const int count = parsed.header.fragment ? static_cast<int>(parsed.header.fragment->slice_count)
                                           : unit.coding->geometry.slice_count();
  const std::optional<size_t> end =
      find_slices(unit.coding->syntax, unit.first_slice, count, body, more, unit.slices);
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

// Whether its data is whole shows only when it is read.
Status UnitReader::measure_core_picture(Unit& unit) {
  if (!sequence_) return failure("no sequence header precedes the picture");
  const size_t claimed = unit.info->next_offset;
  const bool is_credible =
      claimed >= ParseInfo::kSize && claimed <= max_unit_size() && is_boundary(claimed);
  unit.size = is_credible ? claimed : find_boundary(ParseInfo::kSize, max_unit_size());
  if (!is_credible && claimed != 0) return failure("the unit does not end where it says");
  return {};
}

Status UnitReader::skip_body(Unit& unit) {
  const ParseCode code = unit.info->code;
  const size_t claimed =
      code == ParseCode::kEndOfSequence ? ParseInfo::kSize : unit.info->next_offset;
  if (code == ParseCode::kEndOfSequence ||
      (claimed >= ParseInfo::kSize && claimed <= max_unit_size() && is_boundary(claimed))) {
    if (code == ParseCode::kAuxiliaryData) unit.bytes = window_.peek(claimed).first(claimed);
    window_.skip(unit.size = claimed);
  } else {
    skip_to_next_unit(unit);
    if (is_defined(code)) return failure("the unit does not end where it says");
  }
  if (is_defined(code)) return {};
  return failure("parse code 0x{:02X} is not defined", static_cast<int>(code));
}

void UnitReader::skip_to_next_unit(Unit& unit) {
  for (size_t from = 1, step = kSkipStep; step == kSkipStep; from = 0) {
    step = find_boundary(from, kSkipStep);
    window_.skip(step);
    unit.size += step;
  }
}

// Far more than any picture needs. It keeps a damaged length from filling the memory.
size_t UnitReader::max_unit_size() const {
  constexpr int64_t kSlack = 32 << 20;
  constexpr int kBytesPerSample = 8;
  const int64_t samples = sequence_ ? sequence_->picture_format().samples() : 0;
  return std::min<int64_t>(kSlack + kBytesPerSample * samples, UINT32_MAX);
}

// Whether a unit starts there, or the stream ends there or within that unit's prefix.
bool UnitReader::is_boundary(size_t position) {
  const std::span<const uint8_t> bytes = window_.peek(position + kParsePrefix.size());
  if (bytes.size() < position) return false;
  const size_t length = std::min(bytes.size() - position, kParsePrefix.size());
  return std::equal(kParsePrefix.begin(), kParsePrefix.begin() + length, bytes.data() + position);
}

// The first place from `from` on that looks like a unit, or else `limit` or the end of the stream.
size_t UnitReader::find_boundary(size_t from, size_t limit) {
  std::span<const uint8_t> bytes;
  for (size_t position = from; position < limit; ++position) {
    if (position + ParseInfo::kSize > bytes.size())
      bytes = window_.peek(position + ParseInfo::kSize);
    if (position >= bytes.size()) return bytes.size();
    if (bytes[position] != kParsePrefix[0]) continue;
    const std::optional<ParseInfo> info = read_parse_info(bytes.subspan(position));
    if (info && is_defined(info->code)) return position;
  }
  return limit;
}

}  // namespace wavebrook::vc2
