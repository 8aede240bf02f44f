#include "codec/rtp/receive/joiner.h"

#include <algorithm>

#include "codec/rtp/packet.h"

namespace wavebrook::rtp {

// FFmpeg drops pictures whose numbers start again, and lags after one that is skipped.
void Joiner::join(std::vector<uint8_t>& frame) {
  const std::vector<std::span<uint8_t>> units = units_of(frame);
  const auto is_picture_unit = [](Bytes unit) { return is_picture(code_of(unit)); };
  // A first field has an even number.
  next_number_ =
      round_up(next_number_, static_cast<uint32_t>(std::ranges::count_if(units, is_picture_unit)));
  for (const std::span<uint8_t> unit : units) {
    if (!is_picture_unit(unit)) continue;
    store_word(next_number_, &unit[ParseInfo::kSize]);
    ++next_number_;
  }
  std::vector<uint8_t> end;
  if (!header_.empty() && !std::ranges::equal(header_, units[0])) end = offsets_.end_of_sequence();
  header_.assign(units[0].begin(), units[0].end());
  offsets_.link(frame);
  frame.insert(frame.begin(), end.begin(), end.end());
}

}  // namespace wavebrook::rtp
