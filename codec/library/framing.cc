#include "codec/library/framing.h"

#include <algorithm>

#include "codec/syntax/parse_unit.h"
#include "codec/syntax/preamble.h"

namespace wavebrook::library {
namespace {

using Bytes = std::span<const uint8_t>;

size_t next_prefix(Bytes bytes, size_t from) {
  return std::search(bytes.begin() + static_cast<std::ptrdiff_t>(from), bytes.end(),
                     kParsePrefix.begin(), kParsePrefix.end()) -
         bytes.begin();
}

// Beyond the bytes if more are needed. A length that leads to no further unit is not believed.
size_t end_of_unit(Bytes bytes, size_t start, const ParseInfo& info, bool is_end) {
  constexpr uint32_t kLongest = 1 << 30;
  if (info.code == ParseCode::kEndOfSequence) return start + ParseInfo::kSize;
  if (info.next_offset >= ParseInfo::kSize && info.next_offset < kLongest) {
    const size_t end = start + info.next_offset;
    if (end > bytes.size()
            ? !is_end
            : end + ParseInfo::kSize > bytes.size() || read_parse_info(bytes.subspan(end)))
      return end;
  }
  const size_t next = next_prefix(bytes, start + ParseInfo::kSize);
  return next < bytes.size() || is_end ? next : next + 1;
}

void read_format(ParseCode code, Bytes data, Sequence& sequence) {
  if (code == ParseCode::kAuxiliaryData && sequence.video.picture.size.width > 0)
    read_label(data, sequence);
  if (code != ParseCode::kSequenceHeader) return;
  Result<Parsed<SequenceHeader>> parsed = read_sequence_header(data);
  Result<Sequence> read = parsed.ok() ? interpret(parsed.value().header) : parsed.status();
  if (read.ok()) sequence = read.value();
}

}  // namespace

Framing find_packet(Bytes bytes, bool is_end, Sequence& sequence) {
  Framing found{.skipped = next_prefix(bytes, 0)};
  if (found.skipped == bytes.size() && !is_end)
    found.skipped -= std::min(bytes.size(), kParsePrefix.size() - 1);
  bytes = bytes.subspan(found.skipped);
  const auto whole = [&](size_t size) {
    found.size = size;
    found.is_whole = size > 0;
    return found;
  };
  bool has_header = false;
  for (size_t at = 0;; at = found.size) {
    const std::optional<ParseInfo> info = read_parse_info(bytes.subspan(at));
    if (!info && (is_end || bytes.size() >= at + ParseInfo::kSize))
      return whole(is_end && at == 0 ? bytes.size() : at);
    found.size = info ? end_of_unit(bytes, at, *info, is_end) : at + ParseInfo::kSize;
    if (!info || found.size > bytes.size()) return found;
    const Bytes data = bytes.subspan(at + ParseInfo::kSize, found.size - at - ParseInfo::kSize);
    const bool has_picture =
        (is_any_picture(info->code) || is_fragment(info->code)) && data.size() >= sizeof(uint32_t);
    const uint32_t pictures = sequence.is_field_coded ? 2 : 1;
    const uint32_t number = has_picture ? load_word(data.data()) : 0;
    // Only what follows shows the end of a frame in fragments, or of one that lacks a field.
    if (found.frame_number && (has_picture ? number / pictures != found.frame_number
                                           : info->code == ParseCode::kSequenceHeader))
      return whole(at);
    if (info->code == ParseCode::kEndOfSequence) return whole(found.size);
    read_format(info->code, data, sequence);
    has_header = has_header || info->code == ParseCode::kSequenceHeader;
    if (!has_picture) continue;
    found.is_long_gop = is_core_picture(info->code);
    if (!std::exchange(found.frame_number, number / pictures))
      found.is_key = has_header && !is_predicted(info->code);
    if (is_any_picture(info->code) && number % pictures == pictures - 1) return whole(found.size);
  }
}

}  // namespace wavebrook::library
